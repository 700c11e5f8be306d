import type { Sql } from '../../db/database.ts';

/** A product as it will be written. */
export interface StagedProduct {
  id: string;
  familyId: string | undefined;
  document: string;
  stock: number | null;
  markedSoldOut: boolean;
  /** The count when the import began, if the file's count is to replace it. */
  replacesStock: number | null;
}

export interface StockRow {
  id: string;
  source: string | null;
  stock: number | null;
  marked_sold_out: number;
}

export function listStock(sql: Sql, after: string, limit: number): Promise<StockRow[]> {
  return sql<StockRow>`
    SELECT id, source, stock, marked_sold_out FROM products WHERE id > ${after} ORDER BY id LIMIT ${limit}`;
}

export async function findDocuments(sql: Sql, ids: readonly string[]): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map();
  const rows = await sql<{
    id: string;
    document: string;
  }>`SELECT id, document FROM products WHERE id IN (${ids})`;
  return new Map(rows.map(({ id, document }) => [id, document]));
}

export async function stage(
  sql: Sql,
  importId: number,
  position: number,
  product: StagedProduct,
): Promise<void> {
  const { id, familyId, document, stock, markedSoldOut, replacesStock } = product;
  await sql`
    INSERT INTO staged_products
      (import_id, position, id, family_id, document, stock, marked_sold_out, replaces_stock)
    VALUES (${importId}, ${position}, ${id}, ${familyId}, ${document}, ${stock},
      ${Number(markedSoldOut)}, ${replacesStock})`;
}

/**
 * Puts staged products in the catalog. A count is read and written within one statement, so no sale is lost:
 * it stays as it is, or is replaced by the file's count less what has been sold since the import began.
 */
export async function publishStaged(sql: Sql, importId: number, source: string): Promise<void> {
  await sql`
    UPDATE products
    SET stock = staged.stock
      - CASE WHEN products.stock < staged.replaces_stock THEN staged.replaces_stock - products.stock ELSE 0 END,
      marked_sold_out = staged.marked_sold_out
    FROM staged_products AS staged
    WHERE staged.import_id = ${importId} AND staged.id = products.id AND (
      staged.replaces_stock IS NOT NULL
      OR (products.stock IS NULL AND staged.stock IS NOT NULL)
      OR (products.marked_sold_out = 1 AND products.stock <= 0))`;
  await sql`
    INSERT INTO products (id, family_id, source, stock, marked_sold_out, document)
    SELECT id, family_id, ${source}, stock, marked_sold_out, document
    FROM staged_products WHERE import_id = ${importId}
    ON CONFLICT (id) DO UPDATE
    SET family_id = excluded.family_id, source = excluded.source, document = excluded.document`;
}

/** Deletes some staged rows of imports up to this one, and says whether there were any. */
export async function discardStaged(sql: Sql, upToImportId: number, limit: number): Promise<boolean> {
  const deleted = await sql<{ position: number }>`
    DELETE FROM staged_products WHERE (import_id, position) IN (
      SELECT import_id, position FROM staged_products WHERE import_id <= ${upToImportId} LIMIT ${limit})
    RETURNING position`;
  return deleted.length > 0;
}
