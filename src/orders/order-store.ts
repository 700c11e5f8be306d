import { composed, filtersOn } from '../db/composed.ts';
import type { Sql } from '../db/database.ts';
import { type Order, type OrderState, stateOf } from './order.ts';

export interface OrderRow {
  state: string;
  checkout: string;
}

export interface OrderPage {
  status?: string;
  agentId?: string;
  protocol?: string;
  /** The id of the last order on the page before. */
  after?: string;
  limit: number;
}

export function orderOf(row: OrderRow): Order {
  return {
    ...(JSON.parse(row.state) as OrderState),
    checkout: JSON.parse(row.checkout) as Order['checkout'],
  };
}

/** Finds an order by its own id, its checkout's or its payment's. */
export async function findOrder(sql: Sql, id: string): Promise<Order | undefined> {
  const [row] = await sql<OrderRow>`
    SELECT o.document AS state, c.document AS checkout FROM orders o JOIN closed_checkouts c ON c.id = o.checkout_id
    WHERE o.id = ${id} OR o.checkout_id = ${id} OR o.payment_id = ${id}`;
  return row && orderOf(row);
}

/** Newest first. */
export async function listOrders(sql: Sql, page: OrderPage): Promise<Order[]> {
  const { status, agentId, protocol, after = '', limit } = page;
  const [last] = await sql<{ created_at: number }>`SELECT created_at FROM orders WHERE id = ${after}`;
  if (after && !last) return [];
  const [filters, values] = filtersOn({ 'o.status': status, 'o.agent_id': agentId, 'o.protocol': protocol });
  const rows = await composed<OrderRow>(
    sql,
    `SELECT o.document AS state, c.document AS checkout FROM orders o JOIN closed_checkouts c ON c.id = o.checkout_id
     WHERE (o.created_at, o.id) < (?, ?) ${filters} ORDER BY o.created_at DESC, o.id DESC LIMIT ?`,
    ...[last?.created_at ?? Number.MAX_SAFE_INTEGER, after, ...values, limit],
  );
  return rows.map(orderOf);
}

/** Oldest first. Without a page, all of them. */
export async function listHeldOrders(
  sql: Sql,
  { after = '', limit = 1e9 }: Partial<OrderPage> = {},
): Promise<Order[]> {
  const rows = await sql<OrderRow>`
    SELECT o.document AS state, c.document AS checkout FROM orders o JOIN closed_checkouts c ON c.id = o.checkout_id
    WHERE o.status = 'held'
      AND (o.created_at, o.id) > (COALESCE((SELECT created_at FROM orders WHERE id = ${after}), 0), ${after})
    ORDER BY o.created_at, o.id LIMIT ${limit}`;
  return rows.map(orderOf);
}

export async function isHeld(sql: Sql, checkoutId: string): Promise<boolean> {
  return (await sql`SELECT 1 FROM orders WHERE checkout_id = ${checkoutId} AND status = 'held'`).length > 0;
}

export async function saveOrder(sql: Sql, order: Order): Promise<void> {
  const { caller, protocol } = order.checkout.origin;
  await sql`
    INSERT INTO orders (id, checkout_id, payment_id, status, agent_id, protocol, created_at, document)
    VALUES (${order.id}, ${order.checkout.id}, ${order.payment.id}, ${order.status}, ${caller}, ${protocol},
            ${order.createdAt}, ${JSON.stringify(stateOf(order))})
    ON CONFLICT (id) DO UPDATE SET status = excluded.status, document = excluded.document`;
}

export async function findChangeFingerprint(
  sql: Sql,
  checkoutId: string,
  key: string,
): Promise<string | undefined> {
  const [row] = await sql<{ fingerprint: string }>`
    SELECT fingerprint FROM order_changes WHERE checkout_id = ${checkoutId} AND request_key = ${key}`;
  return row?.fingerprint;
}

export async function insertChange(
  sql: Sql,
  checkoutId: string,
  key: string,
  fingerprint: string,
): Promise<void> {
  await sql`INSERT INTO order_changes (checkout_id, request_key, fingerprint)
            VALUES (${checkoutId}, ${key}, ${fingerprint})`;
}
