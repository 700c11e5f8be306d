import type { Sql } from '../db/database.ts';
import type { Intent, IntentPage } from './wire.ts';

/** An intent, with what the PSP keeps to itself. */
export interface Entry {
  intent: Intent;
  tokenId: string;
  key?: string;
  /** Stays true after a void or refund, because the token is spent all the same. */
  wasAuthorized: boolean;
  challengeId?: string;
  returnUrl?: string;
  /** A digest of the 3DS cryptogram and transaction id that passed the challenge. */
  proof?: string;
}

interface Row {
  document: string;
}

const entryOf = ({ document }: Row): Entry => JSON.parse(document) as Entry;

export async function saveEntry(sql: Sql, entry: Entry): Promise<void> {
  const { id, checkout_session_id, created_at } = entry.intent;
  await sql`INSERT INTO payment_intents (id, checkout_session_id, challenge_id, created_at, document)
            VALUES (${id}, ${checkout_session_id}, ${entry.challengeId}, ${created_at}, ${JSON.stringify(entry)})
            ON CONFLICT (id) DO UPDATE SET document = excluded.document`;
}

export async function findEntry(sql: Sql, id: string): Promise<Entry | undefined> {
  return (await sql<Row>`SELECT document FROM payment_intents WHERE id = ${id}`).map(entryOf)[0];
}

export async function findChallenged(sql: Sql, challengeId: string): Promise<Entry | undefined> {
  return (await sql<Row>`SELECT document FROM payment_intents WHERE challenge_id = ${challengeId}`).map(
    entryOf,
  )[0];
}

export async function entriesOfCheckout(sql: Sql, checkoutId: string): Promise<Entry[]> {
  const rows = await sql<Row>`SELECT document FROM payment_intents
                              WHERE checkout_session_id = ${checkoutId} ORDER BY created_at, id`;
  return rows.map(entryOf);
}

/** Oldest first. The cursor is the last intent of the page before. */
export async function pageOfIntents(
  sql: Sql,
  { since, limit, after }: { since: number; limit: number; after?: Intent },
): Promise<IntentPage> {
  const rows = await sql<Row>`SELECT document FROM payment_intents
                              WHERE (created_at, id) > (${after?.created_at ?? since}, ${after?.id ?? ''})
                              ORDER BY created_at, id LIMIT ${limit + 1}`;
  const data = rows.slice(0, limit).map((row) => entryOf(row).intent);
  return { data, next_cursor: rows.length > limit ? data.at(-1)?.id : undefined };
}
