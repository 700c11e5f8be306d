import type { RouterContext } from '@koa/router';
import type { Shop } from '../../src/config/shop.ts';
import { readBytes } from '../../src/http/body.ts';
import { html, type Html } from '../../src/http/html.ts';
import { HttpError } from '../../src/http/http-error.ts';
import type { Api } from '../context.ts';
import { STYLE_PATH } from './assets.ts';

export interface Page {
  title: string;
  alert?: string;
  content: Html;
}

export function sendPage(
  ctx: RouterContext,
  { name, links, publicUrl }: Shop,
  { title, alert, content }: Page,
): void {
  ctx.type = 'html';
  ctx.body = html`<!doctype html>
    <html lang="en">
      <head>
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · ${name}</title>
        <link rel="stylesheet" href="${publicUrl + STYLE_PATH}" />
      </head>
      <body>
        <header>${name}</header>
        <main>
          <h1>${title}</h1>
          ${alert && html`<p class="alert" role="alert">${alert}</p>`} ${content}
        </main>
        <footer>
          <a href="${links.terms}">Terms</a>
          <a href="${links.privacy}">Privacy</a>
          ${links.returns && html`<a href="${links.returns}">Returns</a>`}
        </footer>
      </body>
    </html>`.text;
}

export function messagePage(title: string, text: string): Page {
  return { title, content: html`<p class="card narrow">${text}</p>` };
}

export function card(heading: string, content: Html): Html {
  return html`<section class="card">
    <h2>${heading}</h2>
    ${content}
  </section>`;
}

export function columns(summary: Html, rest: (Html | false | undefined)[]): Html {
  return html`<div class="columns">
    ${summary}
    <div class="stack">${rest}</div>
  </div>`;
}

/** What a link names, if its signature holds. A forged link and one to nothing look alike. */
export async function behindLink<Thing extends { id: string }>(
  { links }: Api,
  { params: { id = '', signature = '' } }: RouterContext,
  find: (id: string) => Promise<Thing | undefined>,
): Promise<Thing> {
  const thing = links.verify(id, signature) ? await find(id) : undefined;
  if (thing?.id === id) return thing;
  throw new HttpError(404, 'not_found', 'The link may be incomplete, or what it led to has expired.');
}

export async function readForm(ctx: RouterContext): Promise<Record<string, string>> {
  return Object.fromEntries(new URLSearchParams((await readBytes(ctx)).toString()));
}

export function seeOther(ctx: RouterContext, url: string): void {
  ctx.status = 303;
  ctx.redirect(url);
}
