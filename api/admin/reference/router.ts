import Router from '@koa/router';
import type { AdminRoute } from '../route.ts';
import { type OpenApiDocument, openApiOf } from './openapi.ts';
import { referencePage, STYLE } from './page.ts';

/** These need no key: they describe Evertill, and say nothing of the shop. */
export function referenceRouter(routes: readonly AdminRoute[], publicUrl: string): Router {
  let built: OpenApiDocument | undefined;
  const document = (): OpenApiDocument => (built ??= openApiOf(routes, publicUrl));
  return new Router({ strict: true })
    .get('/openapi.json', (ctx) => {
      ctx.body = document();
    })
    .get('/reference', (ctx) => {
      ctx.set('Content-Security-Policy', "default-src 'none'; style-src 'self'");
      ctx.type = 'html';
      ctx.body = referencePage(document()).text;
    })
    .get('/reference.css', (ctx) => {
      ctx.type = 'css';
      ctx.body = STYLE;
    });
}
