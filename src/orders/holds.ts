import { type Pass, waitUntilFirst } from '../backoff.ts';
import type { Services } from '../services.ts';
import { commit } from './commit.ts';
import { applyChange } from './lifecycle.ts';
import { findOrder, isHeld } from './order-store.ts';

const TIMED_OUT = { kind: 'reject', reason: 'Nobody reviewed it in time' } as const;

/** Cancels a held order whose time is up, which queues its void. For one that has time left, says how much. */
export async function watchHold({ database, outbox }: Services, checkoutId: string): Promise<Pass> {
  if (!(await isHeld(database.read, checkoutId))) return { steps: [] };
  return database.transaction(async (sql) => {
    const order = await findOrder(sql, checkoutId);
    if (order?.status !== 'held' || !order.review) return { steps: [] };
    const { until } = order.review;
    const now = Date.now();
    if (now < until) {
      return {
        steps: [`held for review until ${new Date(until).toISOString()}`],
        waitMs: waitUntilFirst([until]),
      };
    }
    const rejection = applyChange(order, TIMED_OUT, now);
    if (rejection.kind === 'refused')
      throw new Error(`A held order could not be canceled: ${rejection.text}`);
    await commit(sql, outbox, order, rejection);
    return { steps: ['nobody reviewed the order in time, so it is canceled'] };
  });
}
