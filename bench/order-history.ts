// Fills a shop's database with copies of one real purchase, through the stores that a purchase writes to.
import { createHash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { insertClosedCheckout } from '../src/checkout/checkout-store.ts';
import type { Checkout } from '../src/checkout/checkout.ts';
import { saveListing } from '../src/checkout/listing-store.ts';
import type { Database, Sql } from '../src/db/database.ts';
import { findOrder, saveOrder } from '../src/orders/order-store.ts';
import type { Order } from '../src/orders/order.ts';
import { insertImpression } from '../src/recommendations/funnel-store.ts';
import { seededRandom } from '../src/recommendations/model/random.ts';
import { recoveryIdOf, saveRecovery } from '../src/recovery/recovery-store.ts';
import { addDecline } from '../src/reports/decline-store.ts';
import { tallyOrder } from '../src/reports/sales-store.ts';
import { findDecisions, saveDecision } from '../src/risk/stores/decision-store.ts';

const SPAN_MS = 60 * 86_400_000;
const AT_ONCE = 2000;

export const emailOfBuyer = (index: number) => `buyer${Math.floor(index / 3)}@example.com`;
const idOf = (prefix: string, index: number) =>
  `${prefix}_${createHash('md5').update(String(index)).digest('hex')}`;

export interface History {
  /** The checkout to copy. */
  checkoutId: string;
  orders: number;
  agentIds: string[];
  secret: string;
}

/**
 * Spreads the orders over 60 days, the longest that the overview reads. Each has a risk decision and three
 * suggestions. For every four there is an expired checkout, for every ten a decline, and one in 50 was recovered.
 */
export async function writeHistory(database: Database, { checkoutId, orders, agentIds, secret }: History) {
  const original = (await findOrder(database.read, checkoutId)) as Order;
  const [decision] = await findDecisions(database.read, checkoutId);
  const [random, now] = [seededRandom(), Date.now()];

  async function close(sql: Sql, checkout: Checkout) {
    await insertClosedCheckout(sql, checkout);
    await saveListing(sql, secret, checkout);
  }

  async function write(sql: Sql, index: number) {
    const at = Math.floor(now - SPAN_MS * (1 - index / orders));
    const [id, orderId] = [idOf('cs', index), idOf('ord', index)];
    const { origin, request, order: link } = original.checkout;
    const caller = agentIds[Math.floor(agentIds.length * random() ** 2)];
    const times = { createdAt: at, updatedAt: at };
    const checkout = {
      ...original.checkout,
      ...times,
      id,
      origin: { ...origin, caller, protocol: random() < 0.6 ? 'acp' : 'ucp' },
      request: { ...request, buyer: { ...request.buyer, email: emailOfBuyer(index) } },
      order: { ...link, id: orderId },
    } as Order['checkout'];
    const order = {
      ...original,
      ...times,
      id: orderId,
      checkout,
      payment: { ...original.payment, id: idOf('pi', index) },
    };
    await close(sql, checkout);
    await saveOrder(sql, order);
    await tallyOrder(sql, undefined, order);
    await saveDecision(sql, { ...decision, id: idOf('dec', index), checkoutId: id, at });
    for (const productId of ['mug', 'tote', 'socks'])
      await insertImpression(sql, { occasionId: id, checkoutId: id, caller, productId, shownAt: at });
    if (index % 10 === 0) {
      await addDecline(sql, id, random() < 0.7 ? 'card_declined' : 'insufficient_funds', at);
      await sql`UPDATE impressions SET clicked = 1, revenue = 1400 WHERE occasion_id = ${id} AND listing_id = 'mug'`;
    }
    if (index % 4 !== 0) return;
    const left = idOf('cs', -1 - index);
    await close(sql, { ...checkout, id: left, status: 'expired', order: undefined });
    await saveRecovery(sql, {
      id: recoveryIdOf(left),
      eventId: left,
      checkoutId: left,
      buyer: left,
      status: 'sent',
      wantsChallenge: false,
      createdAt: at,
      resumed: index % 100 < 8 ? { checkoutId: id, round: 1 } : undefined,
    });
  }

  for (let from = 0; from < orders; from += AT_ONCE) {
    await database.transaction(async (sql) => {
      for (let index = from; index < Math.min(orders, from + AT_ONCE); index++) await write(sql, index);
    });
    // SQLite answers without giving the event loop a turn, which idle connections need to close.
    await nextTurn();
  }
}
