import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type AcpBuyer,
  passedAuthentication,
  SAMPLE_ADDRESS,
  SANDBOX_CARDS,
  type Session,
  totalOf,
} from '../../src/client/acp-buyer.ts';
import type { Reply } from '../../src/client/http.ts';
import type { Random } from './random.ts';

/** What one buyer saw. The audit holds the shop to it. */
export interface Visit {
  checkoutId: string;
  productIds: string[];
  /** The total on the last answer that this buyer read before paying. */
  totalSeen?: number;
  /** Set when an answer told the buyer that the purchase was made. */
  wasCompleted?: boolean;
  wasCanceled?: boolean;
}

const GIVE_UP_MS = 180_000;

/** Sends until there is a definite answer, through refused connections, 503s and payments in progress. */
export async function persist<Answer>(
  send: () => Promise<Answer>,
  isDefinite: (answer: Answer) => boolean = () => true,
) {
  const giveUpAt = Date.now() + GIVE_UP_MS;
  let last: unknown;
  while (Date.now() < giveUpAt) {
    try {
      const answer = await send();
      if (isDefinite(answer)) return answer;
      last = answer;
    } catch (error) {
      last = String(error);
    }
    await sleep(200);
  }
  throw new Error(`No definite answer came. The last was ${JSON.stringify(last)}`);
}

export async function definitely<Body>(send: () => Promise<Reply<Body>>) {
  const reply = await persist(send, ({ status, body }) => {
    const { code, status: state } = body as { code?: string; status?: string };
    return status !== 503 && code !== 'idempotency_in_flight' && state !== 'in_progress';
  });
  if (reply.status >= 500)
    throw new Error(`The shop answered ${reply.status}: ${JSON.stringify(reply.body)}`);
  return reply;
}

/**
 * Half of the buyers retry with a fresh key, which no guarantee may depend on. They stop after a few: each fresh key
 * asks for a new attempt, so on a slow machine they would never hear of a decline that comes after `answerWithin`.
 */
export function keysOfOnePayment(random: Random) {
  let key = randomUUID();
  let freshLeft = random.chance(0.5) ? 0 : 5;
  return () => (freshLeft-- > 0 ? (key = randomUUID()) : key);
}

export function answerOnPage(url: string, result: 'pass' | 'fail') {
  return persist(
    () => fetch(url, { method: 'POST', body: new URLSearchParams({ result }), redirect: 'manual' }),
    ({ status }) => status < 500,
  );
}

/** One buyer's whole visit: most pay, some are declined or challenged, and some walk away at any point. */
export async function acpVisit(buyer: AcpBuyer, products: string[], random: Random, visits: Visit[]) {
  const items = Array.from({ length: random.between(1, 2) }, () => ({
    id: random.pick(products),
    quantity: random.between(1, 3),
  }));
  const [createKey, updateKey] = [randomUUID(), randomUUID()];
  const { body: created } = await definitely(() => buyer.create({ items }, createKey));
  const visit: Visit = { checkoutId: created.id, productIds: items.map(({ id }) => id) };
  visits.push(visit);

  let session = created;
  const read = async (send: () => Promise<Reply<Session>>) => {
    const { status, body } = await definitely(send);
    if (status < 300) session = body;
    visit.wasCompleted ||= session.status === 'completed';
    visit.wasCanceled ||= session.status === 'canceled';
  };
  const complete = (token: string, more = {}) => {
    const nextKey = keysOfOnePayment(random);
    return read(() => buyer.complete(visit.checkoutId, token, more, nextKey()));
  };

  await read(() => buyer.update(created.id, { fulfillment_details: { address: SAMPLE_ADDRESS } }, updateKey));
  for (let tries = 0; tries < 3 && session.status === 'ready_for_payment' && !random.chance(0.03); tries++) {
    const card = random.weighted({ approved: 7, declined: 1, '3ds': 2 });
    visit.totalSeen = totalOf(session);
    const tokenize = () => persist(() => buyer.tokenize(session, SANDBOX_CARDS[card]));
    const token = await tokenize();
    const rival = card === 'approved' && random.chance(0.15) ? await tokenize() : undefined;
    await Promise.all([complete(token), rival && complete(rival)]);
    if (session.status !== 'authentication_required') continue;

    const way = random.weighted({ agent: 4, page: 2, fail: 1, cancel: 1, leave: 1 });
    if (way === 'agent') await complete(token, { authentication_result: passedAuthentication() });
    if (way === 'fail') await complete(token, { authentication_result: { outcome: 'failed' } });
    if (way === 'page' || way === 'cancel')
      await answerOnPage(/http\S+$/.exec(session.messages[0].content)[0], 'pass');
    // This cancel races the PSP's report that the challenge was passed.
    if (way === 'cancel') await read(() => buyer.cancel(visit.checkoutId));
  }
  if (session.status === 'not_ready_for_payment') await read(() => buyer.cancel(visit.checkoutId));
  return visit;
}
