import type { Sql } from '../db/database.ts';
import { orderOf, type OrderRow } from '../orders/order-store.ts';
import type { Order } from '../orders/order.ts';

/** Newest first. */
export async function listCustomerOrders(sql: Sql, customerId: string, limit: number): Promise<Order[]> {
  const rows = await sql<OrderRow>`
    SELECT o.document AS state, c.document AS checkout FROM closed_checkouts c JOIN orders o ON o.checkout_id = c.id
    WHERE c.customer_id = ${customerId} ORDER BY c.closed_at DESC LIMIT ${limit}`;
  return rows.map(orderOf);
}
