import Router from '@koa/router';
import type { Context, Next } from 'koa';
import { z } from 'zod';
import { validate } from '../../src/http/body.ts';
import { html, type Html } from '../../src/http/html.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { deriveId } from '../../src/secrets/tokens.ts';
import type { ShopperSession } from '../../src/storefront/backend.ts';
import type { Api } from '../context.ts';
import { mcpEndpoint, type McpEndpoint } from '../mcp/transport.ts';
import { builtBundle } from './built.ts';

export const DEV_HOST_PATH = '/dev/widget';

const DEV_CUSTOMER_ID = 'dev-buyer';
const PROXY_HEADERS = ['Forwarded', 'X-Forwarded-For', 'X-Forwarded-Host'];

const chatQuery = z.object({ chat: z.uuid(), buyer: z.enum(['customer', 'guest']) });

/** A page that plays a chat host, for `evertill dev` alone. It shops as `agentId`, and holds no key. */
export function devHostRouter(api: Api, shopping: McpEndpoint<ShopperSession>, agentId: string): Router {
  const { script, style } = builtBundle('widget-host');
  const router = new Router({ prefix: DEV_HOST_PATH });
  router.use(onThisMachine);

  // The frame inherits this policy, as it would a chat host's, and its own policy narrows it.
  const policy = [
    "default-src 'none'",
    "script-src 'self' 'unsafe-inline'",
    "style-src 'self' 'unsafe-inline'",
    ['img-src data:', ...api.shop.widget.imageHosts].join(' '),
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'self'",
  ].join('; ');

  router.get('/', (ctx) => {
    ctx.set('Content-Security-Policy', policy);
    ctx.body = hostPage(api.shop.name);
  });
  for (const [type, body] of Object.entries({ js: script, css: style })) {
    router.get(`/app.${type}`, (ctx) => {
      ctx.type = type;
      ctx.body = body;
    });
  }

  function admit(ctx: Context): ShopperSession {
    const { chat, buyer } = validate(chatQuery, ctx.query);
    ctx.state.caller = agentId;
    const customerId = buyer === 'customer' ? DEV_CUSTOMER_ID : undefined;
    return {
      id: deriveId(api.secret, 'ses', 'dev', chat, buyer),
      caller: agentId,
      channel: 'mcp',
      customerId,
    };
  }
  router.post('/mcp', (ctx) => mcpEndpoint({ ...shopping, publicUrl: `http://${ctx.host}`, admit })(ctx));
  return router;
}

/** Keeps the page from a tunnel that is pointed at the wrong port, and from a name that resolves to loopback. */
function onThisMachine(ctx: Context, next: Next): Promise<unknown> {
  if (!['127.0.0.1', 'localhost'].includes(ctx.hostname) || PROXY_HEADERS.some((name) => ctx.get(name)))
    throw new HttpError(403, 'forbidden', 'The local host page answers only on 127.0.0.1, with no proxy.');
  ctx.set({ 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff' });
  return next();
}

function hostPage(shopName: string): string {
  const choice = (label: string, name: string, options: Record<string, string>): Html =>
    html`<label>
      ${label}
      <select name="${name}">
        ${Object.entries(options).map(([value, text]) => html`<option value="${value}">${text}</option>`)}
      </select>
    </label>`;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>Local host · ${shopName}</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href="${DEV_HOST_PATH}/app.css" />
        <script type="module" src="${DEV_HOST_PATH}/app.js"></script>
      </head>
      <body>
        <main>
          <h1>Local chat host</h1>
          <form>
            <label class="wide">The model searches for <input name="query" placeholder="everything" /></label>
            ${choice('Bridge', 'bridge', { openai: 'window.openai', 'mcp-apps': 'MCP Apps' })}
            ${choice('Buyer', 'buyer', { customer: 'Signed in', guest: 'Guest' })}
            ${choice('Theme', 'theme', { system: 'System', light: 'Light', dark: 'Dark' })}
          </form>
          <p role="alert" hidden></p>
          <iframe title="${shopName}" sandbox="allow-scripts"></iframe>
          <details>
            <summary>Messages</summary>
            <ol></ol>
          </details>
        </main>
      </body>
    </html>`.text;
}
