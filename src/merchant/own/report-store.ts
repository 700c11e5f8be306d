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
  const rows = await sql<OrderRow>`
    SELECT o.document AS state, c.document AS checkout FROM orders o JOIN closed_checkouts c ON c.id = o.checkout_id
    WHERE o.status IN ('confirmed', 'partially_shipped') AND o.created_at < ${placedBefore}
    ORDER BY o.created_at, o.id LIMIT ${limit}`;
  return rows.map(orderOf);
}

export async function firstOrderTime(sql: Sql): Promise<number | undefined> {
  const [row] = await sql<{ at: number | null }>`SELECT MIN(created_at) AS at FROM orders`;
  return row?.at ?? undefined;
}
