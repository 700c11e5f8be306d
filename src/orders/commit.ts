import { unsell } from '../checkout/reservation-store.ts';
import type { Sql } from '../db/database.ts';
import { postPoints } from '../loyalty/ledger.ts';
import type { Outbox } from '../notices/outbox.ts';
import { appendToFeed } from '../order-export/feed-store.ts';
import { saveTask } from '../payments/task-store.ts';
import { newTask } from '../payments/task.ts';
import { creditPurchases } from '../recommendations/funnel-store.ts';
import { tallyOrder } from '../reports/sales-store.ts';
import { countOrder } from '../risk/stores/customer-store.ts';
import { saveOrder } from './order-store.ts';
import { type Order, wasConfirmed } from './order.ts';
import type { Transition } from './transition.ts';

/** Writes an order's next revision together with its stock, payment tasks and notices, so that none can be lost. */
export async function commit(
  sql: Sql,
  outbox: Outbox,
  before: Order | undefined,
  next: Transition,
): Promise<Order> {
  if (next.order === before) return before;
  const order = { ...next.order, revision: next.order.revision + 1, updatedAt: Date.now() };
  const { id: checkoutId, quote } = order.checkout;
  await saveOrder(sql, order);
  await tallyOrder(sql, before, order);
  if (!before || order.status === 'canceled') await creditPurchases(sql, order);
  await countOrder(sql, before, order);
  await postPoints(sql, before, order);
  if (wasConfirmed(order)) await appendToFeed(sql, order);
  if (next.restock) await unsell(sql, checkoutId, quote);
  for (const move of next.moves ?? []) {
    const payment = { checkoutId, paymentId: order.payment.id, currency: quote.currency };
    await saveTask(sql, newTask({ ...move, ...payment, position: order.revision }));
  }
  if (next.notify) await outbox.add(sql, order, before ? 'updated' : 'created');
  return order;
}
