import type { Sql } from '../db/database.ts';
import type { Page } from '../db/documents.ts';

/** A checkout whose authorization has no known outcome yet. Its workflow keeps asking. */
export interface UnknownPayment {
  checkoutId: string;
  since: number;
  attempts: number;
  error: string;
}

export async function noteUnknown(
  sql: Sql,
  { checkoutId, since, attempts, error }: UnknownPayment,
): Promise<void> {
  await sql`INSERT INTO unknown_payments (checkout_id, since, attempts, error)
            VALUES (${checkoutId}, ${since}, ${attempts}, ${error})
            ON CONFLICT (checkout_id) DO UPDATE SET attempts = excluded.attempts, error = excluded.error`;
}

export async function clearUnknown(sql: Sql, checkoutId: string): Promise<void> {
  await sql`DELETE FROM unknown_payments WHERE checkout_id = ${checkoutId}`;
}

export function listUnknown(sql: Sql, { after, limit }: Page): Promise<UnknownPayment[]> {
  return sql`SELECT checkout_id AS "checkoutId", since, attempts, error FROM unknown_payments
             WHERE checkout_id > ${after} ORDER BY checkout_id LIMIT ${limit}`;
}
