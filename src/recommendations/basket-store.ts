import type { Checkout } from '../checkout/checkout.ts';
import type { Sql } from '../db/database.ts';
import { readSetting, writeSetting } from '../db/settings-store.ts';
import { randomId } from '../secrets/tokens.ts';
import type { Basket } from './basket.ts';

const HISTORY_REVISION = 'history_revision';
const BASKETS_AT_ONCE = 200;
/** Few, since after a restart each can cost a read from the disk, during which SQLite holds the process. */
const ORDERS_AT_ONCE = 25;

/** A place in a table of orders, which are read by time and then by id. */
export interface Position {
  placedAt: number;
  id: string;
}

export type StoredBasket = Basket & Position;

/** The next page of this shop's own orders, without the canceled. */
export async function ordersAfter(sql: Sql, { placedAt, id }: Position): Promise<StoredBasket[]> {
  const rows = await sql<{ id: string; created_at: number; document: string }>`
    SELECT o.id, o.created_at, c.document FROM orders o JOIN closed_checkouts c ON c.id = o.checkout_id
    WHERE (o.created_at, o.id) > (${placedAt}, ${id}) AND o.status <> 'canceled'
    ORDER BY o.created_at, o.id LIMIT ${ORDERS_AT_ONCE}`;
  return rows.map((row) => {
    const { origin, quote } = JSON.parse(row.document) as Checkout;
    const productIds = quote.lines.map((line) => line.productId);
    return { id: row.id, placedAt: Number(row.created_at), customerId: origin.customerId, productIds };
  });
}

/** Where to start so as to read only the latest orders. */
export async function positionBeforeLatest(sql: Sql, count: number): Promise<Position> {
  const [row] = await sql<{ id: string; created_at: number }>`
    SELECT id, created_at FROM orders ORDER BY created_at DESC, id DESC LIMIT 1 OFFSET ${count}`;
  return { placedAt: Number(row?.created_at ?? 0), id: row?.id ?? '' };
}

/** The next page of the imported history, going back in time. */
export async function pastOrdersBefore(sql: Sql, { placedAt, id }: Position): Promise<StoredBasket[]> {
  const rows = await sql<{ id: string; placed_at: number; customer_id: string | null; product_ids: string }>`
    SELECT id, placed_at, customer_id, product_ids FROM past_orders WHERE (placed_at, id) < (${placedAt}, ${id})
    ORDER BY placed_at DESC, id DESC LIMIT ${BASKETS_AT_ONCE}`;
  return rows.map((row) => ({
    id: row.id,
    placedAt: Number(row.placed_at),
    customerId: row.customer_id ?? undefined,
    productIds: JSON.parse(row.product_ids) as string[],
  }));
}

export async function savePastOrder(
  sql: Sql,
  { id, placedAt, customerId, productIds }: StoredBasket,
): Promise<void> {
  await sql`
    INSERT INTO past_orders (id, placed_at, customer_id, product_ids)
    VALUES (${id}, ${placedAt}, ${customerId}, ${JSON.stringify(productIds)})
    ON CONFLICT (id) DO UPDATE
    SET placed_at = excluded.placed_at, customer_id = excluded.customer_id, product_ids = excluded.product_ids`;
}

export async function deletePastOrders(sql: Sql): Promise<number> {
  const [row] = await sql<{ count: number }>`SELECT COUNT(*) AS count FROM past_orders`;
  await sql`DELETE FROM past_orders`;
  return Number(row?.count);
}

export function historyRevision(sql: Sql): Promise<string | undefined> {
  return readSetting(sql, HISTORY_REVISION);
}

/** Makes every running process read the history again. */
export function bumpHistoryRevision(sql: Sql): Promise<void> {
  return writeSetting(sql, HISTORY_REVISION, randomId('rev'));
}
