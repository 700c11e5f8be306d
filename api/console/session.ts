import type { Context } from 'koa';
import type { Operator } from '../../src/access/operator.ts';
import { addSession, findSessionKeyHash, removeSession } from '../../src/access/session-store.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { deriveId, hashKey, randomId, secretsMatch } from '../../src/secrets/tokens.ts';
import { identifyOperator, keyIn, operatorHolding } from '../authentication.ts';
import type { Api } from '../context.ts';

const LIFETIME_MS = 12 * 3_600_000;

export interface Session {
  token: string;
  operator: Operator;
}

/** The admin API's caller: the holder of a key or, without one, of a console session. */
export async function identifyByKeyOrSession(api: Api, ctx: Context): Promise<Operator> {
  const session = keyIn(ctx) ? undefined : await sessionIn(api, ctx);
  if (!session) return identifyOperator(api, ctx);
  if (ctx.method !== 'GET') requireCsrfToken(api, ctx, session);
  ctx.state.caller = session.operator.id;
  return session.operator;
}

export async function sessionIn(api: Api, ctx: Context): Promise<Session | undefined> {
  const token = ctx.cookies.get(cookieName(api));
  const keyHash = token && (await findSessionKeyHash(api.database.read, token));
  const operator = keyHash && (await operatorHolding(api, keyHash));
  return token && operator ? { token, operator } : undefined;
}

/** Returns the session's token. */
export async function openSession(api: Api, ctx: Context, key: string): Promise<string> {
  const token = randomId('ses');
  await api.database.transaction((sql) => addSession(sql, token, hashKey(key), Date.now() + LIFETIME_MS));
  setCookie(api, ctx, token);
  return token;
}

export async function closeSession(api: Api, ctx: Context, session: Session): Promise<void> {
  requireCsrfToken(api, ctx, session);
  await api.database.transaction((sql) => removeSession(sql, session.token));
  setCookie(api, ctx, null);
}

export function csrfTokenOf({ secret }: Api, { token }: Session): string {
  return deriveId(secret, 'csrf', token);
}

/** SameSite is not enough: it lets in pages on sibling hosts and on other ports. */
function requireCsrfToken(api: Api, ctx: Context, session: Session): void {
  if (!secretsMatch(ctx.get('X-CSRF-Token'), csrfTokenOf(api, session)))
    throw new HttpError(403, 'csrf', "A write by cookie needs the session's X-CSRF-Token. Reload the page.");
}

function setCookie(api: Api, ctx: Context, token: string | null): void {
  // TLS ends at a proxy, so the connection itself does not tell. `dev` is on loopback whatever its public URL.
  const secure = !api.devBuyer && api.shop.publicUrl.startsWith('https:');
  ctx.cookies.secure = secure;
  ctx.cookies.set(cookieName(api), token, {
    secure,
    httpOnly: true,
    sameSite: 'strict',
    path: '/admin',
    maxAge: LIFETIME_MS,
  });
}

/** Cookies ignore ports, so two shops on one host need two names. */
function cookieName({ secret }: Api): string {
  return deriveId(secret, 'evertill', 'cookie').slice(0, 17);
}
