import type { Sql } from '../db/database.ts';
import { hashKey } from '../secrets/tokens.ts';

/** Stores the key of an agent or an operator. Only its hash is kept. */
export async function addKey(sql: Sql, holderId: string, key: string): Promise<void> {
  await sql`INSERT INTO api_keys (hash, holder_id) VALUES (${hashKey(key)}, ${holderId}) ON CONFLICT DO NOTHING`;
}

/** Ends all of a holder's keys by the given time. A key that ends sooner is not prolonged. */
export async function expireKeys(sql: Sql, holderId: string, at: number): Promise<void> {
  await sql`UPDATE api_keys SET expires_at = ${at}
            WHERE holder_id = ${holderId} AND (expires_at IS NULL OR expires_at > ${at})`;
}
