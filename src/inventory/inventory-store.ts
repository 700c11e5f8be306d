import type { Sql } from '../db/database.ts';
import { documentsOf } from '../db/documents.ts';

/** Writes a count unless a later count or adjustment has been written, and says whether it did. */
export async function setStock(
  sql: Sql,
  id: string,
  stock: number | null,
  countedAt: number,
): Promise<boolean> {
  const written = await sql`
    UPDATE products SET stock = ${stock}, counted_at = ${countedAt}, marked_sold_out = 0
    WHERE id = ${id} AND counted_at <= ${countedAt} RETURNING id`;
  return written.length > 0;
}

/** An adjustment may be a sale in another channel, which an earlier count must not undo. */
export async function adjustStock(sql: Sql, id: string, units: number): Promise<void> {
  await sql`UPDATE products SET stock = stock + ${units}, counted_at = ${Date.now()}, marked_sold_out = 0
            WHERE id = ${id}`;
}

/** It moves with every count and adjustment, and never with a sale. */
export async function findCountTime(sql: Sql, id: string): Promise<number | undefined> {
  return (await sql<{ at: number }>`SELECT counted_at AS at FROM products WHERE id = ${id}`)[0]?.at;
}

export async function setDocument(sql: Sql, id: string, document: string): Promise<void> {
  await sql`UPDATE products SET document = ${document} WHERE id = ${id}`;
}

export async function findReceipt<Receipt>(sql: Sql, key: string): Promise<Receipt | undefined> {
  return documentsOf<Receipt>(
    await sql`SELECT document FROM inventory_updates WHERE request_key = ${key}`,
  )[0];
}

/** Also drops the receipts that have expired. */
export async function saveReceipt(sql: Sql, key: string, receipt: object, expiresAt: number): Promise<void> {
  await sql`DELETE FROM inventory_updates WHERE expires_at < ${Date.now()}`;
  await sql`INSERT INTO inventory_updates (request_key, expires_at, document)
            VALUES (${key}, ${expiresAt}, ${JSON.stringify(receipt)})`;
}
