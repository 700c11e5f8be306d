export const STYLE_PATH = '/checkout/pages.css';
export const SCRIPT_PATH = '/checkout/watch.js';

/** The only script: it reloads a waiting page once its checkout has moved on. A link does the same without it. */
export const SCRIPT = `
const { url, status } = document.currentScript.dataset;
async function look(waitMs) {
  const reply = await fetch(url).catch(() => undefined);
  if (reply?.ok && (await reply.text()) !== status) location.reload();
  else setTimeout(look, waitMs, Math.min(waitMs * 1.5, 10000));
}
look(300);
`;

export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f5f2; --card: #fff; --ink: #1c1d1f; --soft: #5c5f66; --rule: #e3e1db; --edge: #85878c;
  --accent: #14594a; --on-accent: #fff; --tint: #eaf4f0; --bad: #a82318; --bad-tint: #fdefed;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #131416; --card: #1d1f22; --ink: #f0efec; --soft: #a9acb3; --rule: #33363b; --edge: #7b7f87;
    --accent: #7fd6bd; --on-accent: #0c211b; --tint: #1b2e29; --bad: #ffa69c; --bad-tint: #35201e;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
header, main, footer { max-width: 62rem; margin: 0 auto; padding: 1.25rem 1rem; }
header { font-weight: 650; border-bottom: 1px solid var(--rule); }
footer { display: flex; gap: 1.5rem; font-size: .875rem; }
footer a { color: var(--soft); padding: .25rem 0; }
h1 { font-size: 1.75rem; line-height: 1.2; letter-spacing: -.02em; margin: .75rem 0 1.25rem; }
h2 { font-size: 1.0625rem; margin: 0 0 .75rem; }
p, ul, dl, dd { margin: 0; padding: 0; }
ul { list-style: none; }
a { color: var(--accent); }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
.columns, .stack { display: grid; gap: 1rem; align-items: start; grid-template-columns: minmax(0, 1fr); }
.stack.tight { gap: .5rem; }
@media (min-width: 52rem) {
  .columns { grid-template-columns: 24rem minmax(0, 1fr); gap: 1.5rem; }
}
.narrow { max-width: 32rem; }
.card { background: var(--card); border: 1px solid var(--rule); border-radius: .875rem; padding: 1.25rem; }
.row { display: flex; justify-content: space-between; align-items: baseline; gap: 1rem; }
.row > :last-child:not(:first-child) { flex: none; font-variant-numeric: tabular-nums; }
.soft { color: var(--soft); font-size: .875rem; font-weight: 400; display: block; }
small { font-size: .8125rem; }
.sums, .ruled { border-top: 1px solid var(--rule); margin-top: 1rem; padding-top: 1rem; }
.total { font-size: 1.25rem; font-weight: 650; margin-top: .5rem; }
.fault { color: var(--bad); font-size: .875rem; }
.alert { background: var(--bad-tint); color: var(--bad); border-radius: .625rem; padding: .875rem 1rem; margin-bottom: 1rem; }
.fields { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: .875rem; }
.fields > :not(.half) { grid-column: 1 / -1; }
label { display: block; font-size: .875rem; font-weight: 600; margin-bottom: .25rem; }
input, select, button, .button { font: inherit; min-height: 2.875rem; padding: .625rem .75rem; border: 1px solid var(--edge); border-radius: .5rem; background: var(--card); color: inherit; }
input, select { width: 100%; }
[aria-invalid='true'] { border: 2px solid var(--bad); }
button, .button { cursor: pointer; font-weight: 600; text-decoration: none; overflow-wrap: normal; }
.primary { display: block; width: 100%; text-align: center; background: var(--accent); border-color: var(--accent); color: var(--on-accent); }
.primary:hover { filter: brightness(1.12); }
.plain { min-height: 1.75rem; padding: 0; border: 0; color: var(--accent); font-size: .875rem; text-decoration: underline; }
.entry { display: flex; gap: .5rem; align-items: end; }
.entry > div { flex: 1; }
.choice { width: 100%; text-align: start; padding-inline-start: 2.5rem; position: relative; }
.choice::before { content: ''; position: absolute; inset: .875rem auto auto .875rem; width: 1rem; height: 1rem; box-sizing: border-box; border: 1px solid var(--edge); border-radius: 50%; }
.choice[aria-pressed='true'] { border-color: var(--accent); background: var(--tint); }
.choice[aria-pressed='true']::before { border: 5px solid var(--accent); }
`;
