import { paced, pagesOf } from '../pace.ts';
import type { Sql } from '../db/database.ts';
import { documentsOf } from '../db/documents.ts';
import type { OrderState } from '../orders/order.ts';

const ORDERS_AT_ONCE = 50;

/** One message about one checkout, and what came of it. */
export interface Recovery {
  id: string;
  eventId: string;
  checkoutId: string;
  buyer: string;
  /** `sending` already counts against the buyer's cap. */
  status: 'sending' | 'sent' | 'unsent';
  wantsChallenge: boolean;
  code?: string;
  createdAt: number;
  /** The checkout that the link last led to, and how many it has opened. */
  resumed?: { checkoutId: string; round: number };
}

/** A checkout has at most one. */
export function recoveryIdOf(checkoutId: string): string {
  return checkoutId.replace('cs', 'rec');
}

export async function saveRecovery(sql: Sql, recovery: Recovery): Promise<void> {
  const { id, buyer, status, createdAt, resumed } = recovery;
  await sql`
    INSERT INTO recoveries (id, buyer, status, created_at, resumed_checkout_id, document)
    VALUES (${id}, ${buyer}, ${status}, ${createdAt}, ${resumed?.checkoutId}, ${JSON.stringify(recovery)})
    ON CONFLICT (id) DO UPDATE SET buyer = excluded.buyer, status = excluded.status, created_at = excluded.created_at,
      resumed_checkout_id = excluded.resumed_checkout_id, document = excluded.document`;
}

export async function changeRecovery(sql: Sql, id: string, change: Partial<Recovery>): Promise<void> {
  const recovery = await findRecovery(sql, id);
  if (recovery) await saveRecovery(sql, { ...recovery, ...change });
}

export async function findRecovery(sql: Sql, id: string): Promise<Recovery | undefined> {
  return documentsOf<Recovery>(await sql`SELECT document FROM recoveries WHERE id = ${id}`)[0];
}

export async function hasOtherRecovery(sql: Sql, buyer: string, id: string, since: number): Promise<boolean> {
  const rows = await sql`SELECT 1 FROM recoveries
                         WHERE buyer = ${buyer} AND created_at > ${since} AND id <> ${id} AND status <> 'unsent' LIMIT 1`;
  return rows.length > 0;
}

export async function countRecoveries(
  sql: Sql,
  since: number,
): Promise<{ status: Recovery['status']; all: number; resumed: number }[]> {
  return sql`SELECT status, COUNT(*) AS "all", COUNT(resumed_checkout_id) AS resumed FROM recoveries
             WHERE created_at >= ${since} GROUP BY status`;
}

/** Orders for checkouts that a link led to. */
export async function* recoveredOrders(sql: Sql, since: number): AsyncIterable<OrderState> {
  const resumed = await sql<{ id: string }>`
    SELECT DISTINCT resumed_checkout_id AS id FROM recoveries
    WHERE created_at >= ${since} AND resumed_checkout_id IS NOT NULL`;
  const pace = paced();
  for (const page of pagesOf(resumed, ORDERS_AT_ONCE)) {
    await pace();
    yield* documentsOf<OrderState>(
      await sql`SELECT document FROM orders WHERE checkout_id IN (${page.map(({ id }) => id)})`,
    );
  }
}
