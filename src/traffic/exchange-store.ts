import type { Sql } from '../db/database.ts';
import { documentsOf, type Page } from '../db/documents.ts';
import type { Exchange } from './exchange.ts';

export async function insertExchange(sql: Sql, exchange: Exchange): Promise<void> {
  await sql`INSERT INTO exchanges (id, checkout_id, document)
            VALUES (${exchange.id}, ${exchange.checkoutId}, ${JSON.stringify(exchange)})`;
}

/** Newest first, since an id starts with its time. */
export async function listExchanges(
  sql: Sql,
  { checkoutId, after, limit }: Page & { checkoutId?: string },
): Promise<Exchange[]> {
  const before = after || 'z';
  return documentsOf(
    checkoutId === undefined
      ? await sql`SELECT document FROM exchanges WHERE id < ${before} ORDER BY id DESC LIMIT ${limit}`
      : await sql`SELECT document FROM exchanges WHERE checkout_id = ${checkoutId} AND id < ${before}
                  ORDER BY id DESC LIMIT ${limit}`,
  );
}

export async function pruneExchanges(sql: Sql, keep: number): Promise<void> {
  await sql`DELETE FROM exchanges WHERE id <= (SELECT id FROM exchanges ORDER BY id DESC LIMIT 1 OFFSET ${keep})`;
}
