import type { Context } from 'koa';
import { findAgentByKey } from '../src/access/agent-store.ts';
import type { Agent } from '../src/access/agent.ts';
import { findOperatorByKeyHash } from '../src/access/operator-store.ts';
import { type Operator, OWNER } from '../src/access/operator.ts';
import { permits, type Scope } from '../src/access/scopes.ts';
import { HttpError } from '../src/http/http-error.ts';
import { hashKey, secretsMatch } from '../src/secrets/tokens.ts';
import type { Api } from './context.ts';

type Request = Pick<Context, 'get' | 'state'>;

export function keyIn(ctx: Request): string | undefined {
  return /^Bearer +(\S+)$/i.exec(ctx.get('Authorization'))?.[1] ?? (ctx.get('X-API-Key') || undefined);
}

export async function authenticateAgent({ database, rates }: Api, ctx: Request): Promise<Agent> {
  const key = keyIn(ctx);
  if (!key)
    throw new HttpError(401, 'unauthorized', 'Send an API key as `Authorization: Bearer` or `X-API-Key`.');
  const agent = await findAgentByKey(database.read, key);
  if (!agent) throw new HttpError(401, 'unauthorized', 'This API key is not known.');
  ctx.state.caller = agent.id;
  if (agent.disabled) throw new HttpError(403, 'forbidden', 'The shop has disabled this agent.');
  await rates.count(agent.id);
  return agent;
}

/** Takes a key's hash, so that a session that keeps the hash ends when its key is revoked or rotated out. */
export async function operatorHolding(api: Api, keyHash: string): Promise<Operator | undefined> {
  if (secretsMatch(keyHash, hashKey(api.operatorKey))) return OWNER;
  return findOperatorByKeyHash(api.database.read, keyHash);
}

/** Says who is calling, not what they may do: follow it with `requireScope`. */
export async function identifyOperator(api: Api, ctx: Request): Promise<Operator> {
  const operator = await operatorHolding(api, hashKey(keyIn(ctx) ?? ''));
  if (!operator) throw new HttpError(401, 'unauthorized', 'Send an operator key as `Authorization: Bearer`.');
  ctx.state.caller = operator.id;
  return operator;
}

export function requireScope({ scopes }: Operator, scope: Scope): void {
  if (!permits(scopes, scope))
    throw new HttpError(403, 'missing_scope', `This key lacks the scope ${scope}.`);
}
