import { commit } from '../orders/commit.ts';
import { findOrder } from '../orders/order-store.ts';
import { paymentObserved } from '../orders/payment-effects.ts';
import type { Services } from '../services.ts';
import { findTasks, saveTask } from './task-store.ts';

/** Looks an order's payment up and records whatever was done to it at the PSP. Returns what it found. */
export async function syncPayment(
  { database, provider, outbox }: Services,
  checkoutId: string,
): Promise<string> {
  for (;;) {
    const before = await findOrder(database.read, checkoutId);
    const payment = before && (await provider.lookUp(before.payment.id));
    if (!payment) return 'no payment of an order was found';

    const order = await database.transaction(async (sql) => {
      const current = await findOrder(sql, checkoutId);
      // The look-up is older than a change that came meanwhile, and would undo it.
      if (current?.revision !== before.revision) return undefined;
      const synced = await commit(sql, outbox, current, paymentObserved(current, payment, Date.now()));
      for (const task of await findTasks(sql, checkoutId)) {
        const hasBounced = synced.refunds.some(({ id, status }) => id === task.id && status === 'failed');
        if (hasBounced && task.status === 'done') {
          await saveTask(sql, {
            ...task,
            status: 'failed',
            error: 'The refund failed after the PSP had accepted it',
          });
        }
      }
      return synced;
    });
    if (order) return `${payment.id} is ${payment.status}, and the order is ${order.status}`;
  }
}
