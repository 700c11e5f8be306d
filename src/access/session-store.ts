import type { Sql } from '../db/database.ts';
import { hashKey } from '../secrets/tokens.ts';

/** A console session keeps the hash of the key that opened it, and is worth no more than that key still is. */
export async function addSession(sql: Sql, token: string, keyHash: string, expiresAt: number): Promise<void> {
  await sql`INSERT INTO console_sessions (hash, key_hash, expires_at) VALUES (${hashKey(token)}, ${keyHash}, ${expiresAt})`;
}

export async function findSessionKeyHash(sql: Sql, token: string): Promise<string | undefined> {
  const [row] = await sql<{ key_hash: string }>`
    SELECT key_hash FROM console_sessions WHERE hash = ${hashKey(token)} AND expires_at > ${Date.now()}`;
  return row?.key_hash;
}

export async function removeSession(sql: Sql, token: string): Promise<void> {
  await sql`DELETE FROM console_sessions WHERE hash = ${hashKey(token)}`;
}
