import type { Sql } from '../../db/database.ts';
import { listProducts, productOf, type ProductRow } from '../product-store.ts';
import type { StoredProduct } from '../product.ts';
import type { Pace } from '../../pace.ts';

const PRODUCTS_AT_ONCE = 250;
const IDS_AT_ONCE = 2000;

export async function* everyProduct(sql: Sql): AsyncGenerator<StoredProduct> {
  let after: string | undefined = '';
  while (after !== undefined) {
    const page: StoredProduct[] = await listProducts(sql, after, PRODUCTS_AT_ONCE);
    yield* page;
    after = page[PRODUCTS_AT_ONCE - 1]?.id;
  }
}

export async function countProducts(sql: Sql): Promise<number> {
  const [row] = await sql<{ count: number }>`SELECT COUNT(*) AS count FROM products`;
  return Number(row?.count);
}

/** The ids whose count is used up. Some of them may still sell, on back-order. */
export async function findSoldOut(sql: Sql, pace: Pace): Promise<Set<string>> {
  const soldOut = new Set<string>();
  let after: string | undefined = '';
  while (after !== undefined) {
    const page: { id: string }[] = await sql<{ id: string }>`
      SELECT id FROM products WHERE stock <= 0 AND id > ${after} ORDER BY id LIMIT ${IDS_AT_ONCE}`;
    for (const { id } of page) soldOut.add(id);
    after = page[IDS_AT_ONCE - 1]?.id;
    await pace();
  }
  return soldOut;
}

/** These plain products and families, and the families' variants, by id. */
export async function findWithVariants(sql: Sql, ids: readonly string[]): Promise<StoredProduct[]> {
  if (ids.length === 0) return [];
  const rows = await sql<ProductRow>`
    SELECT * FROM catalog_rows WHERE id IN (${ids}) OR family_id IN (${ids})`;
  return rows.map(productOf).sort((a, b) => (a.id < b.id ? -1 : 1));
}

export interface Embedding {
  listing_id: string;
  /** Of the model's name and the text that it was given. */
  fingerprint: string;
  vector: string;
}

export async function findEmbeddings(sql: Sql, ids: readonly string[]): Promise<Map<string, Embedding>> {
  if (ids.length === 0) return new Map();
  const rows =
    await sql<Embedding>`SELECT listing_id, fingerprint, vector FROM embeddings WHERE listing_id IN (${ids})`;
  return new Map(rows.map((row) => [row.listing_id, row]));
}

export async function saveEmbedding(sql: Sql, { listing_id, fingerprint, vector }: Embedding): Promise<void> {
  await sql`
    INSERT INTO embeddings (listing_id, fingerprint, vector) VALUES (${listing_id}, ${fingerprint}, ${vector})
    ON CONFLICT (listing_id) DO UPDATE SET fingerprint = excluded.fingerprint, vector = excluded.vector`;
}
