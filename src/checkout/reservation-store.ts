import type { DiscountCode } from '../config/pricing-schema.ts';
import type { Sql } from '../db/database.ts';
import type { Quote } from '../pricing/quote.ts';

export type Units = Map<string, number>;

export function unitsOf({ lines }: Quote): Units {
  const units: Units = new Map();
  for (const { productId, quantity } of lines) units.set(productId, (units.get(productId) ?? 0) + quantity);
  return units;
}

export async function findReserved(sql: Sql, checkoutId: string): Promise<Units> {
  const rows = await sql<{ product_id: string; quantity: number }>`
    SELECT product_id, quantity FROM reservations WHERE checkout_id = ${checkoutId}`;
  return new Map(rows.map((row) => [row.product_id, row.quantity]));
}

/** Holds a quote's stock and discount codes. The caller has checked, in this transaction, that they are there. */
export async function reserve(sql: Sql, checkoutId: string, quote: Quote): Promise<void> {
  for (const [productId, quantity] of unitsOf(quote)) {
    await sql`INSERT INTO reservations (checkout_id, product_id, quantity)
              VALUES (${checkoutId}, ${productId}, ${quantity})`;
    await sql`UPDATE products SET reserved = reserved + ${quantity} WHERE id = ${productId}`;
  }
  await useCodes(sql, checkoutId, quote);
}

/** Goes by checkout id alone, so that it also frees a reservation that the workflow has forgotten. */
export async function release(sql: Sql, checkoutId: string): Promise<void> {
  const rows = await sql<{ product_id: string; quantity: number }>`
    DELETE FROM reservations WHERE checkout_id = ${checkoutId} RETURNING product_id, quantity`;
  for (const row of rows) {
    await sql`UPDATE products SET reserved = reserved - ${row.quantity} WHERE id = ${row.product_id}`;
  }
  await sql`DELETE FROM discount_uses WHERE checkout_id = ${checkoutId}`;
}

/** Takes a quote's stock and codes for good, in place of its reservation. */
export async function sell(sql: Sql, checkoutId: string, quote: Quote): Promise<void> {
  await release(sql, checkoutId);
  await addStock(sql, quote, -1);
  await useCodes(sql, checkoutId, quote, Date.now());
}

/** Undoes `sell`, for a canceled order. */
export async function unsell(sql: Sql, checkoutId: string, quote: Quote): Promise<void> {
  await release(sql, checkoutId);
  await addStock(sql, quote, 1);
}

export async function findUsedUpCodes(
  sql: Sql,
  checkoutId: string,
  codes: DiscountCode[],
): Promise<Set<string>> {
  const usedUp = new Set<string>();
  for (const { code, maxUses } of codes) {
    if (maxUses === undefined) continue;
    const [row] = await sql<{ uses: number }>`
      SELECT COUNT(*) AS uses FROM discount_uses WHERE code = ${code.toUpperCase()} AND checkout_id <> ${checkoutId}`;
    if (row && row.uses >= maxUses) usedUp.add(code);
  }
  return usedUp;
}

async function addStock(sql: Sql, quote: Quote, sign: 1 | -1): Promise<void> {
  for (const [productId, quantity] of unitsOf(quote)) {
    // Untracked stock is NULL, and stays so.
    await sql`UPDATE products SET stock = stock + ${sign * quantity} WHERE id = ${productId}`;
  }
}

async function useCodes(
  sql: Sql,
  checkoutId: string,
  { discounts, totals }: Quote,
  soldAt?: number,
): Promise<void> {
  for (const { code } of discounts) {
    await sql`INSERT INTO discount_uses (checkout_id, code, order_total, sold_at)
              VALUES (${checkoutId}, ${code.toUpperCase()}, ${totals.total}, ${soldAt})`;
  }
}
