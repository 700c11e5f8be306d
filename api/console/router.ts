import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import Router from '@koa/router';
import type { Context } from 'koa';
import { permits, SCOPES } from '../../src/access/scopes.ts';
import { agentProfile } from '../../src/client/wire.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { minorDigits } from '../../src/money/currency.ts';
import { secretsMatch } from '../../src/secrets/tokens.ts';
import { audited } from '../admin/auditing.ts';
import { identifyOperator, keyIn } from '../authentication.ts';
import type { Api } from '../context.ts';
import { closeSession, csrfTokenOf, openSession, type Session, sessionIn } from './session.ts';

export const SIGN_IN_PATH = '/console/sign-in';
export const PROFILES_PATH = '/console/profiles';

const BUILT = new URL('../../web/console/', import.meta.url);
const POLICY = [
  "default-src 'self'",
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

export interface SessionView {
  operator: { id: string; name: string };
  /** With those that the key's own imply. */
  scopes: (typeof SCOPES)[number][];
  csrf_token: string;
  shop: { name: string; currency: string; minor_digits: number; url: string; is_dev: boolean };
}

/** The console's files, which hold no data, and signing in and out. All else goes through the admin API. */
export function consoleRouter(api: Api): Router {
  const router = new Router();

  function answerWith(ctx: Context, session?: Session): void {
    ctx.set('Cache-Control', 'no-store');
    ctx.body = { session: session ? viewOf(api, session) : null };
  }

  router.get('/admin/session', async (ctx) => answerWith(ctx, await sessionIn(api, ctx)));
  router.post('/admin/session', async (ctx) => {
    const operator = await identifyOperator(api, ctx);
    const session = await audited(api, { operator, action: 'POST /session' }, async () => ({
      operator,
      token: await openSession(api, ctx, keyIn(ctx) ?? ''),
    }));
    answerWith(ctx, session);
  });
  router.delete('/admin/session', async (ctx) => {
    const session = await sessionIn(api, ctx);
    if (session) await closeSession(api, ctx, session);
    answerWith(ctx);
  });

  if (api.signInToken) addDevRoutes(router, api, api.signInToken);

  router.get('/console/assets/:name', async (ctx) => {
    const { name = '' } = ctx.params;
    if (!/^\w[\w.-]*$/.test(name)) throw noSuchFile();
    await sendFile(ctx, `assets/${name}`);
    // A file's name holds a hash of its content.
    ctx.set('Cache-Control', 'public, max-age=31536000, immutable');
  });
  router.get(['/console', '/console/{*page}'], async (ctx) => {
    await sendFile(ctx, 'index.html');
    ctx.set({
      'Content-Security-Policy': POLICY,
      'Cache-Control': 'no-cache',
      'Referrer-Policy': 'no-referrer',
      'X-Robots-Tag': 'noindex',
    });
  });
  return router;
}

function addDevRoutes(router: Router, api: Api, signInToken: string): void {
  let isSpent = false;
  router.get(`${SIGN_IN_PATH}/:token`, async (ctx) => {
    ctx.set('Cache-Control', 'no-store');
    if (isSpent || ctx.method !== 'GET' || !secretsMatch(ctx.params.token ?? '', signInToken))
      return ctx.redirect('/console/inspector?link=spent');
    isSpent = true;
    await openSession(api, ctx, api.operatorKey);
    ctx.redirect('/console/inspector');
  });
  router.get(`${PROFILES_PATH}/:version`, (ctx) => void (ctx.body = agentProfile(ctx.params.version ?? '')));
}

async function sendFile(ctx: Context, path: string): Promise<void> {
  ctx.body = await readFile(new URL(path, BUILT)).catch(() => Promise.reject(noSuchFile()));
  ctx.type = extname(path);
  ctx.set('X-Content-Type-Options', 'nosniff');
}

function noSuchFile(): HttpError {
  return new HttpError(404, 'not_found', "The console's build has no such file.");
}

function viewOf(api: Api, session: Session): SessionView {
  const { id, name, scopes } = session.operator;
  const { currency, publicUrl: url } = api.shop;
  return {
    operator: { id, name },
    scopes: SCOPES.filter((scope) => permits(scopes, scope)),
    csrf_token: csrfTokenOf(api, session),
    shop: { name: api.shop.name, currency, minor_digits: minorDigits(currency), url, is_dev: !!api.devBuyer },
  };
}
