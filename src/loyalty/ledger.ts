import type { Sql } from '../db/database.ts';
import type { Order } from '../orders/order.ts';
import { pointsHeld } from './points.ts';

export interface Entry {
  orderId: string;
  /** Negative when points are taken back. */
  points: number;
  createdAt: number;
}

/**
 * Writes what a revision of an order does to its points, in the transaction that writes the revision. A retry
 * makes no second revision, and so no second entry. An order's entries always sum to `pointsHeld`.
 */
export async function postPoints(sql: Sql, before: Order | undefined, after: Order): Promise<void> {
  const points = pointsHeld(after) - (before ? pointsHeld(before) : 0);
  const { customerId } = after.checkout.origin;
  if (points === 0 || customerId === undefined) return;
  await sql`
    INSERT INTO loyalty_entries (order_id, revision, customer_id, points, created_at)
    VALUES (${after.id}, ${after.revision}, ${customerId}, ${points}, ${after.updatedAt})`;
}

export async function balanceOf(sql: Sql, customerId: string): Promise<number> {
  const [row] = await sql<{ balance: number | null }>`
    SELECT CAST(SUM(points) AS BIGINT) AS balance FROM loyalty_entries WHERE customer_id = ${customerId}`;
  return row?.balance ?? 0;
}

/** Newest first. */
export function latestEntries(sql: Sql, customerId: string, limit: number): Promise<Entry[]> {
  return sql<Entry>`
    SELECT order_id AS "orderId", points, created_at AS "createdAt" FROM loyalty_entries
    WHERE customer_id = ${customerId} ORDER BY created_at DESC, revision DESC LIMIT ${limit}`;
}
