import type { Sql } from '../db/database.ts';
import type { Product, Stocked, StoredProduct } from './product.ts';
import { bumpCatalogRevision } from './revision-store.ts';

/** A row of the `catalog_rows` view. */
export interface ProductRow {
  paused: number | boolean;
  stock: number | null;
  reserved: number;
  document: string;
}

export function productOf({ stock, reserved, paused, document }: ProductRow): StoredProduct {
  const product = JSON.parse(document) as Product;
  const stored = product.kind === 'family' ? product : { ...product, stock, reserved };
  return paused ? { ...stored, paused: true } : stored;
}

/** Stock has columns of its own, so that a sale never rewrites the document and an edit never loses a sale. */
export function documentOf(product: Product): string {
  return JSON.stringify({ ...product, stock: undefined, reserved: undefined, paused: undefined });
}

export async function findProducts(sql: Sql, ids: readonly string[]): Promise<Map<string, StoredProduct>> {
  if (ids.length === 0) return new Map();
  const rows = await sql<ProductRow>`SELECT * FROM catalog_rows WHERE id IN (${ids})`;
  return new Map(rows.map(productOf).map((product) => [product.id, product]));
}

export async function findProduct(sql: Sql, id: string): Promise<StoredProduct | undefined> {
  return (await findProducts(sql, [id])).get(id);
}

export async function findVariants(sql: Sql, familyId: string): Promise<Stocked[]> {
  const rows = await sql<ProductRow>`
    SELECT * FROM catalog_rows WHERE family_id = ${familyId} ORDER BY id`;
  return rows.map(productOf) as Stocked[];
}

export async function listProducts(sql: Sql, after: string, limit: number): Promise<StoredProduct[]> {
  const rows = await sql<ProductRow>`
    SELECT * FROM catalog_rows WHERE id > ${after} ORDER BY id LIMIT ${limit}`;
  return rows.map(productOf);
}

/** Creates or replaces a product, stock included. Reservations stay. */
export async function saveProduct(sql: Sql, product: Product): Promise<void> {
  const sellable = product.kind === 'family' ? undefined : product;
  await sql`
    INSERT INTO products (id, family_id, stock, document)
    VALUES (${product.id}, ${sellable?.familyId}, ${sellable?.stock}, ${documentOf(product)})
    ON CONFLICT (id) DO UPDATE
    SET family_id = excluded.family_id, stock = excluded.stock, marked_sold_out = 0, document = excluded.document`;
  await bumpCatalogRevision(sql);
}
