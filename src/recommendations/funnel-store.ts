import { findProducts } from '../catalog/product-store.ts';
import type { Checkout } from '../checkout/checkout.ts';
import type { Sql } from '../db/database.ts';
import { type Amount, sum } from '../money/arithmetic.ts';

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

/** A place among the impressions, which are read in the order in which they were shown. */
export interface Place {
  shown_at: number;
  occasion_id: string;
  listing_id: string;
}

interface FunnelRow extends Place {
  clicked: number;
  checkout_id: string | null;
  document: string | null;
}

export interface Outcome {
  place: Place;
  isClicked: boolean;
  /** Present when the order holds the product, or another variant of its family. `key` names that purchase. */
  purchase?: { key: string; revenue: Amount };
}

/** What became of the next page of impressions. A canceled order is no purchase. */
export async function outcomesAfter(
  sql: Sql,
  { shown_at, occasion_id, listing_id }: Place,
  until: number,
): Promise<Outcome[]> {
  const rows = await sql<FunnelRow>`
    SELECT i.shown_at, i.occasion_id, i.listing_id, i.clicked, i.checkout_id, c.document FROM impressions i
    LEFT JOIN orders o ON o.checkout_id = i.checkout_id AND o.status <> 'canceled'
    LEFT JOIN closed_checkouts c ON c.id = o.checkout_id
    WHERE (i.shown_at, i.occasion_id, i.listing_id) > (${shown_at}, ${occasion_id}, ${listing_id})
      AND i.shown_at < ${until}
    ORDER BY i.shown_at, i.occasion_id, i.listing_id LIMIT ${ROWS_AT_ONCE}`;
  const linesOf = rows.map(({ document }) =>
    document ? (JSON.parse(document) as Checkout).quote.lines : [],
  );
  const listingOf = await findListingIds(sql, [...new Set(linesOf.flat().map((line) => line.productId))]);
  return rows.map((row, at) => {
    const lines =
      linesOf[at]?.filter(({ productId }) => (listingOf.get(productId) ?? productId) === row.listing_id) ??
      [];
    const revenue = sum(lines, (line) => line.subtotal - line.promotion - line.discountShare);
    const purchase = lines.length > 0 ? { key: `${row.checkout_id} ${row.listing_id}`, revenue } : undefined;
    return { place: row, isClicked: row.clicked === 1, purchase };
  });
}

async function findListingIds(sql: Sql, ids: readonly string[]): Promise<Map<string, string>> {
  const listings = new Map<string, string>();
  for (let from = 0; from < ids.length; from += ROWS_AT_ONCE) {
    for (const [id, product] of await findProducts(sql, ids.slice(from, from + ROWS_AT_ONCE))) {
      if (product.kind === 'variant' && product.familyId) listings.set(id, product.familyId);
    }
  }
  return listings;
}
