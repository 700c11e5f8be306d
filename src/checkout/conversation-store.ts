import type { Sql } from '../db/database.ts';

const REMEMBER_MS = 30 * 86_400_000;

/** A checkout that one message of a conversation opened. */
export interface Opening {
  checkoutId: string;
  messageKey: string;
}

/** The checkout that this very message opened before or, if it opened none, the conversation's latest. */
export async function findOpening(
  sql: Sql,
  conversation: string,
  messageKey: string,
): Promise<Opening | undefined> {
  const [opening] = await sql<Opening>`
    SELECT checkout_id AS "checkoutId", message_key AS "messageKey" FROM conversation_checkouts
    WHERE conversation = ${conversation} ORDER BY message_key = ${messageKey} DESC, expires_at DESC LIMIT 1`;
  return opening;
}

export async function saveOpening(sql: Sql, conversation: string, opening: Opening): Promise<void> {
  const now = Date.now();
  await sql`DELETE FROM conversation_checkouts WHERE conversation IN
            (SELECT conversation FROM conversation_checkouts WHERE expires_at <= ${now} LIMIT 50) AND expires_at <= ${now}`;
  await sql`INSERT INTO conversation_checkouts (conversation, message_key, checkout_id, expires_at)
            VALUES (${conversation}, ${opening.messageKey}, ${opening.checkoutId}, ${now + REMEMBER_MS})
            ON CONFLICT DO NOTHING`;
}
