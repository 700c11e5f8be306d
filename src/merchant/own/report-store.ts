import type { Sql } from '../../db/database.ts';
import type { Amount } from '../../money/arithmetic.ts';
import { orderOf, type OrderRow } from '../../orders/order-store.ts';
import type { Order } from '../../orders/order.ts';

/** The orders that used a code and have not been canceled. */
export async function sumCodeSales(
  sql: Sql,
  code: string,
  from: number,
  to: number,
): Promise<{ orders: number; total: Amount }> {
  const [row] = await sql<{ orders: number; total: Amount | null }>`
    SELECT COUNT(*) AS orders, SUM(order_total) AS total FROM discount_uses
    WHERE code = ${code.toUpperCase()} AND sold_at >= ${from} AND sold_at < ${to}`;
  return { orders: row?.orders ?? 0, total: row?.total ?? 0 };
}

/** Oldest first. */
export async function listUnshippedOrders(sql: Sql, placedBefore: number, limit: number): Promise<Order[]> {
  // Two ranges of one index, which merge in order. With IN, every unshipped order would be sorted.
  const rows = await sql<OrderRow>`
    SELECT o.document AS state, c.document AS checkout FROM (
      SELECT created_at, id FROM orders WHERE status = 'confirmed' AND created_at < ${placedBefore}
      UNION ALL SELECT created_at, id FROM orders WHERE status = 'partially_shipped' AND created_at < ${placedBefore}
      ORDER BY created_at, id LIMIT ${limit}
    ) AS oldest JOIN orders o ON o.id = oldest.id JOIN closed_checkouts c ON c.id = o.checkout_id
    ORDER BY o.created_at, o.id`;
  return rows.map(orderOf);
}

export async function firstOrderTime(sql: Sql): Promise<number | undefined> {
  const [row] = await sql<{ at: number | null }>`SELECT MIN(created_at) AS at FROM orders`;
  return row?.at ?? undefined;
}
