import { release } from '../checkout/reservation-store.ts';
import type { Database } from '../db/database.ts';

export interface Workflows {
  isCheckoutRunning(checkoutId: string): Promise<boolean>;
  wakeSettlement(checkoutId: string): Promise<void>;
}

/**
 * A restored database can be behind Temporal, and then waits for workflows that have already ended.
 * This frees their stock and hands their work out again. Both are safe at any time, in a running shop too.
 */
export async function resume(
  database: Database,
  workflows: Workflows,
): Promise<{ released: number; woken: number }> {
  let released = 0;
  for (const { id } of await database.read<{ id: string }>`
    SELECT DISTINCT checkout_id AS id FROM reservations`) {
    if (await workflows.isCheckoutRunning(id)) continue;
    released += await database.transaction(async (sql) => {
      // It may have ended by itself since the list was read, and its order keeps its discount codes.
      const held = await sql`SELECT 1 FROM reservations WHERE checkout_id = ${id}`;
      if (held.length > 0) await release(sql, id);
      return Math.min(held.length, 1);
    });
  }

  const unsettled = await database.read<{ id: string }>`
    SELECT DISTINCT id FROM (
      SELECT checkout_id AS id FROM payment_tasks WHERE status IN ('pending', 'stuck')
      UNION ALL SELECT checkout_id FROM notices WHERE status <> 'delivered' AND status = 'pending'
      UNION ALL SELECT checkout_id FROM orders WHERE status = 'held'
    ) AS waiting`;
  for (const { id } of unsettled) await workflows.wakeSettlement(id);
  return { released, woken: unsettled.length };
}
