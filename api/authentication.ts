import type { Context } from 'koa';
import { findAgentByKey } from '../src/access/agent-store.ts';
import type { Agent } from '../src/access/agent.ts';
import { HttpError } from '../src/http/http-error.ts';
import { secretsMatch } from '../src/secrets/tokens.ts';
import type { Api } from './context.ts';

type Request = Pick<Context, 'get' | 'state'>;

export function keyIn(ctx: Request): string | undefined {
  return /^Bearer +(\S+)$/i.exec(ctx.get('Authorization'))?.[1] ?? (ctx.get('X-API-Key') || undefined);
}

export async function authenticateAgent({ database }: Api, ctx: Request): Promise<Agent> {
  const key = keyIn(ctx);
  if (!key)
    throw new HttpError(401, 'unauthorized', 'Send an API key as `Authorization: Bearer` or `X-API-Key`.');
  const agent = await findAgentByKey(database.read, key);
  if (!agent) throw new HttpError(401, 'unauthorized', 'This API key is not known.');
  ctx.state.caller = agent.id;
  if (agent.disabled) throw new HttpError(403, 'forbidden', 'The shop has disabled this agent.');
  return agent;
}

export function authenticateOperator({ operatorKey }: Api, ctx: Request): void {
  if (!secretsMatch(keyIn(ctx) ?? '', operatorKey)) {
    throw new HttpError(401, 'unauthorized', 'Send the operator key as `Authorization: Bearer`.');
  }
  ctx.state.caller = 'operator';
}
