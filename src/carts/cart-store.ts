import type { Sql } from '../db/database.ts';
import { documentsOf } from '../db/documents.ts';
import type { Cart, StoredCart } from './cart.ts';

/** Both protocols ask for a key to be honoured for a day. */
const KEEP_KEYS_MS = 24 * 3_600_000;
/** More than a write adds, and few enough that no write waits for a backlog. */
const SWEEP_ROWS = 50;

export interface CartWrite {
  fingerprint: string;
  answer: Cart;
}

export async function findCart(sql: Sql, id: string): Promise<StoredCart | undefined> {
  const rows = await sql`SELECT document FROM carts WHERE id = ${id} AND expires_at > ${Date.now()}`;
  return documentsOf<StoredCart>(rows)[0];
}

export async function saveCart(sql: Sql, cart: StoredCart): Promise<void> {
  await sql`INSERT INTO carts (id, expires_at, document) VALUES (${cart.id}, ${cart.expiresAt}, ${JSON.stringify(cart)})
            ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at, document = excluded.document`;
}

export async function deleteCart(sql: Sql, id: string): Promise<void> {
  await sql`DELETE FROM carts WHERE id = ${id}`;
}

export async function findWrite(sql: Sql, key: string): Promise<CartWrite | undefined> {
  return documentsOf<CartWrite>(await sql`SELECT document FROM cart_writes WHERE request_key = ${key}`)[0];
}

export async function saveWrite(sql: Sql, key: string, write: CartWrite): Promise<void> {
  await sql`INSERT INTO cart_writes (request_key, expires_at, document)
            VALUES (${key}, ${Date.now() + KEEP_KEYS_MS}, ${JSON.stringify(write)})`;
}

export async function sweepExpired(sql: Sql): Promise<void> {
  const now = Date.now();
  await sql`DELETE FROM carts WHERE id IN (SELECT id FROM carts WHERE expires_at <= ${now} LIMIT ${SWEEP_ROWS})`;
  await sql`DELETE FROM cart_writes WHERE request_key IN
            (SELECT request_key FROM cart_writes WHERE expires_at <= ${now} LIMIT ${SWEEP_ROWS})`;
}
