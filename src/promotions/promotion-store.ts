import type { Sql } from '../db/database.ts';
import type { Amount } from '../money/arithmetic.ts';

export interface CompetitorPrice {
  competitor: string;
  price: Amount;
  seenAt: number;
}

export async function saveCompetitorPrice(sql: Sql, productId: string, seen: CompetitorPrice): Promise<void> {
  await sql`INSERT INTO competitor_prices (product_id, competitor, price, seen_at)
            VALUES (${productId}, ${seen.competitor}, ${seen.price}, ${seen.seenAt})
            ON CONFLICT (product_id, competitor) DO UPDATE SET price = excluded.price, seen_at = excluded.seen_at`;
}

export async function deleteCompetitorPrices(sql: Sql, productId: string): Promise<void> {
  await sql`DELETE FROM competitor_prices WHERE product_id = ${productId}`;
}

/** Cheapest first. */
export function findCompetitorPrices(sql: Sql, productId: string, since = 0): Promise<CompetitorPrice[]> {
  return sql<CompetitorPrice>`
    SELECT competitor, price, seen_at AS "seenAt" FROM competitor_prices
    WHERE product_id = ${productId} AND seen_at >= ${since} ORDER BY price, competitor`;
}

/** By product. */
export async function findLowestCompetitorPrices(
  sql: Sql,
  productIds: string[],
  since: number,
): Promise<Map<string, Amount>> {
  const rows = await sql<{ id: string; price: Amount }>`
    SELECT product_id AS id, MIN(price) AS price FROM competitor_prices
    WHERE product_id IN (${productIds}) AND seen_at >= ${since} GROUP BY product_id`;
  return new Map(rows.map(({ id, price }) => [id, price]));
}

/** The offer that everyone gets on one day, for one product in one situation. */
export async function findOfferOfDay(sql: Sql, day: number, topic: string): Promise<number | undefined> {
  const [row] = await sql<{
    percent: number;
  }>`SELECT percent FROM daily_offers WHERE day = ${day} AND topic = ${topic}`;
  return row?.percent;
}

/** The first offer stands, and is returned. */
export async function settleOfferOfDay(
  sql: Sql,
  day: number,
  topic: string,
  percent: number,
): Promise<number> {
  await sql`DELETE FROM daily_offers WHERE day < ${day - 1}`;
  await sql`INSERT INTO daily_offers (day, topic, percent) VALUES (${day}, ${topic}, ${percent})
            ON CONFLICT (day, topic) DO NOTHING`;
  return (await findOfferOfDay(sql, day, topic)) ?? percent;
}
