import type { Sql } from '../db/database.ts';
import { type Amount, sum } from '../money/arithmetic.ts';
import { type OrderRow, orderOf } from '../orders/order-store.ts';
import type { Order } from '../orders/order.ts';
import { pagesOf } from '../pace.ts';

const ROWS_AT_ONCE = 500;

/** One product, suggested on one occasion: a checkout, or an answer that had none. */
export interface Impression {
  occasionId: string;
  checkoutId: string | undefined;
  caller: string;
  productId: string;
  familyId: string | undefined;
  shownAt: number;
}

export interface Click {
  occasionId: string;
  caller: string;
  productId: string;
  /** The checkout that the product may be bought in, for an occasion that had none. */
  checkoutId?: string;
}

export interface Funnel {
  impressions: number;
  clicks: number;
  purchases: number;
  /** The purchased lines after promotions and codes, before refunds. */
  revenue: Amount;
}

export async function insertImpression(sql: Sql, impression: Impression): Promise<void> {
  const { occasionId, checkoutId, caller, productId, familyId, shownAt } = impression;
  await sql`
    INSERT INTO impressions (occasion_id, listing_id, product_id, checkout_id, caller, shown_at)
    VALUES (${occasionId}, ${familyId ?? productId}, ${productId}, ${checkoutId}, ${caller}, ${shownAt})
    ON CONFLICT DO NOTHING`;
}

/** Says whether the product, or its family, was suggested to this caller on that occasion. */
export async function markClicked(
  sql: Sql,
  { occasionId, caller, productId, checkoutId }: Click,
): Promise<boolean> {
  const rows = await sql<{ clicked: number }>`
    UPDATE impressions SET clicked = 1, checkout_id = COALESCE(checkout_id, ${checkoutId})
    WHERE occasion_id = ${occasionId} AND caller = ${caller}
      AND listing_id = COALESCE((SELECT family_id FROM products WHERE id = ${productId}), ${productId})
    RETURNING clicked`;
  if (rows.length > 0) await creditEarlierOrders(sql, [checkoutId]);
  return rows.length > 0;
}

/** For an occasion whose checkout opens after its clicks. A later checkout takes over those that led to no order. */
export async function creditClicks(sql: Sql, occasionId: string, checkoutId: string): Promise<void> {
  await sql`
    UPDATE impressions SET checkout_id = ${checkoutId} WHERE occasion_id = ${occasionId} AND clicked = 1
      AND NOT EXISTS (SELECT 1 FROM orders WHERE orders.checkout_id = impressions.checkout_id)`;
}

export async function deleteImpressionsBefore(sql: Sql, time: number): Promise<void> {
  await sql`
    DELETE FROM impressions WHERE (occasion_id, listing_id) IN (
      SELECT occasion_id, listing_id FROM impressions WHERE shown_at < ${time} LIMIT ${ROWS_AT_ONCE})`;
}

/**
 * Marks the suggestions that an order holds, or holds another variant of, with what those lines brought in.
 * Of two for the same product, the first gets the credit. A canceled order is no purchase.
 */
export async function creditPurchases(sql: Sql, { checkout, status }: Order): Promise<void> {
  const { id, quote } = checkout;
  if (status === 'canceled')
    return void (await sql`UPDATE impressions SET revenue = NULL WHERE checkout_id = ${id}`);
  const matches = await sql<{ occasion_id: string; listing_id: string; bought: string }>`
    SELECT i.occasion_id, i.listing_id, p.id AS bought
    FROM impressions i JOIN products p ON COALESCE(p.family_id, p.id) = i.listing_id
    WHERE i.checkout_id = ${id} AND p.id IN (${quote.lines.map((line) => line.productId)})
    ORDER BY i.shown_at, i.occasion_id`;
  for (const [listing, own] of Map.groupBy(matches, (match) => match.listing_id)) {
    const lines = quote.lines.filter(({ productId }) => own.some(({ bought }) => bought === productId));
    const revenue = sum(lines, (line) => line.subtotal - line.promotion - line.discountShare);
    await sql`UPDATE impressions SET revenue = CASE WHEN occasion_id = ${own[0]?.occasion_id} THEN ${revenue} END
              WHERE checkout_id = ${id} AND listing_id = ${listing}`;
  }
}

/** For impressions and clicks that are stored after their checkout's order. */
export async function creditEarlierOrders(sql: Sql, checkoutIds: (string | undefined)[]): Promise<void> {
  for (const page of pagesOf([...new Set(checkoutIds.filter((id) => id !== undefined))], ROWS_AT_ONCE)) {
    const rows = await sql<OrderRow>`
      SELECT o.document AS state, c.document AS checkout FROM orders o JOIN closed_checkouts c ON c.id = o.checkout_id
      WHERE o.checkout_id IN (${page})`;
    for (const row of rows) await creditPurchases(sql, orderOf(row));
  }
}

/** Each figure is read from an index of its own. */
export async function sumFunnel(sql: Sql, since: number, until: number): Promise<Funnel> {
  const [funnel] = await sql<Funnel>`
    SELECT (SELECT COUNT(*) FROM impressions WHERE shown_at >= ${since} AND shown_at < ${until}) AS impressions,
           (SELECT COUNT(*) FROM impressions WHERE clicked = 1 AND shown_at >= ${since} AND shown_at < ${until}) AS clicks,
           COUNT(*) AS purchases, COALESCE(SUM(revenue), 0) AS revenue
    FROM impressions WHERE revenue IS NOT NULL AND shown_at >= ${since} AND shown_at < ${until}`;
  return funnel as Funnel;
}
