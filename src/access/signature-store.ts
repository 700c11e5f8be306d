import type { Sql } from '../db/database.ts';
import { hashKey } from '../secrets/tokens.ts';
import type { SignedRequest } from './signatures.ts';

const REMEMBER_MS = 30 * 86_400_000;

/** Ties a detached JWS, which covers only a body, to the first request that bore it. False if that was another. */
export async function claimDetachedJws(sql: Sql, { method, url, headers }: SignedRequest): Promise<boolean> {
  const signature = Buffer.from(headers['request-signature']?.split('.')[2] ?? '', 'base64url');
  // Anyone can turn an ECDSA signature into a second valid one, but its first half stays the same.
  const id = hashKey(signature.subarray(0, 32).toString('hex'));
  const request = hashKey(JSON.stringify([method, url, headers['ucp-agent'], headers['idempotency-key']]));
  const now = Date.now();
  await sql`DELETE FROM used_signatures WHERE id IN (SELECT id FROM used_signatures WHERE expires_at <= ${now} LIMIT 50)`;
  const [first] = await sql<{ request: string }>`
    INSERT INTO used_signatures (id, request, expires_at) VALUES (${id}, ${request}, ${now + REMEMBER_MS})
    ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at RETURNING request`;
  return first?.request === request;
}
