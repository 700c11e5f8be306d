import type { Sql } from '../db/database.ts';
import { type OrderRow, orderOf } from '../orders/order-store.ts';
import { isJustConfirmed, type Order, stateOf } from '../orders/order.ts';

/** One revision of an order. */
export interface FeedEntry {
  position: number;
  order: Order;
}

/**
 * A sequence can hand out a number that commits after a higher one, which a reader would then skip.
 * This one is the highest committed position plus one, so two writers collide instead.
 */
export async function appendToFeed(sql: Sql, order: Order): Promise<void> {
  await sql`
    INSERT INTO order_feed (position, checkout_id, is_first, changed_at, document)
    VALUES ((SELECT COALESCE(MAX(position), 0) + 1 FROM order_feed),
            ${order.checkout.id}, ${Number(isJustConfirmed(order))}, ${order.updatedAt}, ${JSON.stringify(stateOf(order))})`;
}

export async function readFeed(sql: Sql, after: number, limit: number): Promise<FeedEntry[]> {
  return entriesOf(
    await sql`
      SELECT f.position, f.document AS state, c.document AS checkout
      FROM order_feed f JOIN closed_checkouts c ON c.id = f.checkout_id
      WHERE f.position > ${after} ORDER BY f.position LIMIT ${limit}`,
  );
}

/** The orders placed after a position, oldest first, each as it is now. */
export async function readPlacements(sql: Sql, after: number, limit: number): Promise<FeedEntry[]> {
  return entriesOf(
    await sql`
      SELECT f.position, o.document AS state, c.document AS checkout
      FROM order_feed f JOIN orders o ON o.checkout_id = f.checkout_id JOIN closed_checkouts c ON c.id = f.checkout_id
      WHERE f.position > ${after} AND f.is_first = 1 ORDER BY f.position LIMIT ${limit}`,
  );
}

/** The position of the last change before a time, or 0. Without a time, the end of the feed. */
export async function positionBefore(sql: Sql, time?: number): Promise<number> {
  const [row] = await (time === undefined
    ? sql<{ position: number | null }>`SELECT MAX(position) AS position FROM order_feed`
    : sql<{ position: number }>`
        SELECT position FROM order_feed WHERE changed_at < ${time} ORDER BY changed_at DESC, position DESC LIMIT 1`);
  return row?.position ?? 0;
}

function entriesOf(rows: (OrderRow & { position: number })[]): FeedEntry[] {
  return rows.map((row) => ({ position: row.position, order: orderOf(row) }));
}
