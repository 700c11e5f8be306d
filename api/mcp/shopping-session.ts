import type { Context } from 'koa';
import { z } from 'zod';
import { readJson } from '../../src/http/body.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { seal, unseal } from '../../src/secrets/sealing.ts';
import { deriveId, randomId } from '../../src/secrets/tokens.ts';
import type { ShopperSession } from '../../src/storefront/backend.ts';
import { CUSTOMER_TOKEN_HEADER } from '../../src/storefront/identity.ts';
import { authenticateAgent } from '../authentication.ts';
import type { Api } from '../context.ts';

const SESSION_HEADER = 'Mcp-Session-Id';

/** ChatGPT names its conversation in each call, and may open a new MCP session for any of them. */
const inConversation = z.object({
  params: z.object({ _meta: z.object({ 'openai/session': z.string().min(1) }) }),
});

interface Ticket {
  session: ShopperSession;
  expiresAt: number;
}

/** The session's id on the wire is its identity, sealed: any process can open it, and only its agent can use it. */
export async function admitShopper(api: Api, ctx: Context): Promise<ShopperSession> {
  const { id: caller } = await authenticateAgent(api, ctx);
  const sealed = ctx.get(SESSION_HEADER);
  const session = sealed ? resume(api, caller, sealed) : await start(api, caller, ctx);
  const conversation = inConversation.safeParse(await readJson(ctx)).data?.params._meta['openai/session'];
  if (!conversation) return session;
  return { ...session, id: deriveId(api.secret, 'ses', caller, session.customerId ?? '', conversation) };
}

async function start(
  { storefront, shop, secret }: Api,
  caller: string,
  ctx: Context,
): Promise<ShopperSession> {
  const customerId = await storefront.customerIn(ctx.get(CUSTOMER_TOKEN_HEADER));
  const ticket: Ticket = {
    session: { id: randomId('ses'), caller, channel: 'mcp', customerId },
    expiresAt: Date.now() + shop.storefront.sessionExpiresAfter,
  };
  ctx.set(SESSION_HEADER, seal(ticketSecret(secret), JSON.stringify(ticket)));
  return ticket.session;
}

function resume({ secret }: Api, caller: string, sealed: string): ShopperSession {
  const ticket = open(secret, sealed);
  if (ticket?.session.caller === caller && Date.now() < ticket.expiresAt) return ticket.session;
  throw new HttpError(404, 'not_found', 'There is no such session, or it has expired. Initialize a new one.');
}

function open(secret: string, sealed: string): Ticket | undefined {
  try {
    return JSON.parse(unseal(ticketSecret(secret), sealed)) as Ticket;
  } catch {
    return undefined;
  }
}

/** A key of its own, so that nothing else that the shop seals can pass for a session. */
function ticketSecret(secret: string): string {
  return deriveId(secret, 'ticket');
}
