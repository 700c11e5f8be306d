// Fills a shop and its sandbox PSP with copies of one real purchase, through the stores that a purchase writes to.
import { hash } from 'node:crypto';
import { mock } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { insertClosedCheckout } from '../../src/checkout/checkout-store.ts';
import type { Checkout } from '../../src/checkout/checkout.ts';
import { saveListing } from '../../src/checkout/listing-store.ts';
import { sell } from '../../src/checkout/reservation-store.ts';
import type { Database, Sql } from '../../src/db/database.ts';
import { documentsOf } from '../../src/db/documents.ts';
import { saveNotice } from '../../src/notices/notice-store.ts';
import type { Notice } from '../../src/notices/notice.ts';
import type { Outbox } from '../../src/notices/outbox.ts';
import { commit } from '../../src/orders/commit.ts';
import { findOrder } from '../../src/orders/order-store.ts';
import { type Order, stateOf } from '../../src/orders/order.ts';
import { insertImpression } from '../../src/recommendations/funnel-store.ts';
import { seededRandom } from '../../src/recommendations/model/random.ts';
import { recoveryIdOf, saveRecovery } from '../../src/recovery/recovery-store.ts';
import { addDecline } from '../../src/reports/decline-store.ts';
import { findDecisions, saveDecision } from '../../src/risk/stores/decision-store.ts';
import { entriesOfCheckout, saveEntry } from '../../src/sandbox-psp/ledger.ts';
import type { Json } from '../../test/support/shop.ts';
import { generatedId } from '../import.ts';

const SPAN_MS = 60 * 86_400_000;
/** Many, since each transaction rewrites most pages of the indexes on random ids. */
const AT_ONCE = 100_000;
/** The default of both `console.keepExchanges` and `agents.keepTraces`. */
const KEPT = 10_000;
export const CODES = ['10OFF', 'FIVE', 'SHIPFREE'];

export const emailOfBuyer = (index: number) => `buyer${Math.floor(index / 3)}@example.com`;
export const customerOf = (index: number) => `customer-${Math.floor(index / 20)}`;
export const idOf = (prefix: string, index: number) => `${prefix}_${hash('md5', String(index))}`;

export interface History {
  /** The checkout to copy, which bought the first generated product. */
  checkoutId: string;
  orders: number;
  variants: number;
  agentIds: string[];
  secret: string;
}

/**
 * Spreads the orders over 60 days, the longest that the overview reads. Each has a payment, a notice, a risk decision
 * and three suggestions. A third used a code, and one in 50 is unshipped. For every four there is an expired
 * checkout, for every ten a decline, and one in 50 was recovered.
 */
export async function writeHistory(shop: Database, psp: Database, history: History) {
  const { checkoutId, orders, variants, agentIds, secret } = history;
  const original = JSON.stringify(await findOrder(shop.read, checkoutId));
  const [decision] = await findDecisions(shop.read, checkoutId);
  const [notice] = documentsOf<Notice>(await shop.read`SELECT document FROM notices`);
  const [entry] = await entriesOfCheckout(psp.read, checkoutId);
  const [random, now] = [seededRandom(), Date.now()];

  function orderAt(index: number, at: number): Order {
    const product = generatedId(Math.floor(variants * random() ** 3));
    const order: Json = JSON.parse(original.replaceAll(generatedId(0), product));
    const { checkout } = order;
    const status = index % 50 === 0 ? 'confirmed' : 'shipped';
    Object.assign(order, { id: idOf('ord', index), createdAt: at, status, revision: 0 });
    Object.assign(checkout, { id: idOf('cs', index), createdAt: at, updatedAt: at });
    Object.assign(checkout.origin, {
      caller: agentIds[Math.floor(agentIds.length * random() ** 2)],
      customerId: customerOf(index),
    });
    checkout.order.id = order.id;
    checkout.request.buyer = { ...checkout.request.buyer, email: emailOfBuyer(index) };
    order.payment.id = idOf('pi', index);
    order.subjects.buyer = idOf('buyer', Math.floor(index / 3));
    if (index % 3 === 0) checkout.quote.discounts = [{ code: CODES[(index / 3) % CODES.length], amount: 0 }];
    return order;
  }

  async function close(sql: Sql, checkout: Checkout) {
    await insertClosedCheckout(sql, checkout);
    await saveListing(sql, secret, checkout);
  }

  async function write(sql: Sql, pspSql: Sql, index: number) {
    const at = Math.floor(now - SPAN_MS * (1 - index / orders));
    mock.timers.setTime(at);
    const order = orderAt(index, at);
    const { checkout } = order;
    const [id, caller] = [checkout.id, checkout.origin.caller];
    const intent = { ...entry.intent, id: order.payment.id, checkout_session_id: id, created_at: at };
    await saveEntry(pspSql, { ...entry, intent });
    await sell(sql, id, checkout.quote);
    await close(sql, checkout);
    await commit(sql, {} as Outbox, undefined, { order });
    await saveNotice(sql, { ...notice, id: idOf('evt', index), checkoutId: id, state: stateOf(order) });
    await saveDecision(sql, { ...decision, id: idOf('dec', index), checkoutId: id, at });
    for (const productId of ['mug', 'tote', 'socks']) {
      const shown = { productId, familyId: undefined, shownAt: at };
      await insertImpression(sql, { occasionId: id, checkoutId: id, caller, ...shown });
    }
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

  // The stores read the clock.
  mock.timers.enable({ apis: ['Date'] });
  for (let from = 0; from < orders; from += AT_ONCE) {
    await shop.transaction((sql) =>
      psp.transaction(async (pspSql) => {
        await sql`PRAGMA cache_size = -2000000`;
        for (let index = from; index < Math.min(orders, from + AT_ONCE); index++)
          await write(sql, pspSql, index);
      }),
    );
    // SQLite answers without giving the event loop a turn, which idle connections need to close.
    await nextTurn();
  }
  mock.timers.reset();
  await shop.transaction((sql) => copyRecordings(sql, Math.min(KEPT, orders)));
}

async function copyRecordings(sql: Sql, count: number) {
  const [exchange] = await sql<Json>`SELECT * FROM exchanges ORDER BY id DESC LIMIT 1`;
  const [trace] = await sql<Json>`SELECT * FROM agent_traces LIMIT 1`;
  for (let copy = 1; copy < count; copy++) {
    await sql`INSERT INTO exchanges (id, checkout_id, document)
              VALUES (${`ex_${Date.now() - 3_600_000}_${copy}`}, ${`cs_${copy}`}, ${exchange.document})`;
    await sql`INSERT INTO agent_traces (id, agent, subject, status, started_at, document)
              VALUES (${`run_${copy}`}, ${trace.agent}, ${`cs_${copy}`}, ${trace.status},
                      ${trace.started_at - copy}, ${trace.document})`;
  }
}
