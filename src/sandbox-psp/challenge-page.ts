import type { RouterContext } from '@koa/router';
import type { Sql } from '../db/database.ts';
import { readBytes } from '../http/body.ts';
import { html } from '../http/html.ts';
import { HttpError } from '../http/http-error.ts';
import { formatMoney, isCurrency } from '../money/currency.ts';
import { type Entry, findChallenged, saveEntry } from './ledger.ts';
import type { Sandbox } from './sandbox.ts';
import { approve, failChallenge } from './transitions.ts';

export async function showChallenge(sandbox: Sandbox, ctx: RouterContext): Promise<void> {
  const { intent, returnUrl } = await requireChallenge(sandbox.database.read, ctx.params.id);
  const currency = intent.currency.toUpperCase();
  const amount = isCurrency(currency) ? formatMoney(intent.amount, currency) : `${intent.amount} ${currency}`;
  const content =
    intent.status === 'requires_action'
      ? html`<p><strong>${sandbox.merchantId}</strong> asks for <strong>${amount}</strong>.</p>
          <form method="post">
            <button name="result" value="pass">Pass authentication</button>
            <button name="result" value="fail">Fail authentication</button>
          </form>`
      : html`<p>This challenge is over. The payment of ${amount} is ${intent.status}.</p>
          ${returnUrl !== undefined && html`<p><a href="${returnUrl}">Return to the shop</a></p>`}`;

  ctx.set({
    'Cache-Control': 'no-store',
    'Referrer-Policy': 'no-referrer',
    'Content-Security-Policy': "default-src 'none'; style-src 'unsafe-inline'",
  });
  ctx.type = 'html';
  ctx.body = html`<!doctype html>
    <html lang="en">
      <head>
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>Sandbox 3D Secure</title>
        <style>
          body {
            font: 1rem/1.5 system-ui;
            max-width: 28rem;
            margin: 4rem auto;
            padding: 0 1rem;
          }
          button {
            font: inherit;
            padding: 0.5rem 1rem;
            margin: 0 0.5rem 0.5rem 0;
          }
        </style>
      </head>
      <body>
        <main>
          <h1>Sandbox 3D Secure</h1>
          <p>This page stands in for the buyer's bank. No real money moves.</p>
          ${content}
        </main>
      </body>
    </html>`.text;
}

export async function answerChallenge(sandbox: Sandbox, ctx: RouterContext): Promise<void> {
  const result = new URLSearchParams((await readBytes(ctx)).toString()).get('result');
  if (result !== 'pass' && result !== 'fail')
    throw new HttpError(400, 'invalid', 'result must be pass or fail.');

  const { returnUrl } = await sandbox.database.transaction(async (sql) => {
    const entry = await requireChallenge(sql, ctx.params.id);
    if (entry.intent.status === 'requires_action') {
      await saveEntry(sql, result === 'pass' ? approve(entry) : failChallenge(entry, 'The buyer failed 3DS'));
      await sandbox.events.announce(sql, entry.intent.id);
    }
    return entry;
  });
  ctx.status = 303;
  ctx.redirect(returnUrl ?? ctx.path);
}

async function requireChallenge(sql: Sql, id = ''): Promise<Entry> {
  const entry = await findChallenged(sql, id);
  if (!entry) throw new HttpError(404, 'not_found', 'No such challenge.');
  return entry;
}
