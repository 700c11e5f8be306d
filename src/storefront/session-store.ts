import type { Database, Sql } from '../db/database.ts';
import { documentsOf } from '../db/documents.ts';
import type { AppEvent } from './records.ts';

const KEEP_MS = 30 * 86_400_000;
const SWEEP_ROWS = 20;

/** What a shopping session remembers. It is in the database, so any API process can take the next call. */
export interface SessionState {
  /** The ids that tools have returned, the latest last. */
  shown: string[];
  /** For each event's id, the turn that was told of it. */
  told: Record<string, string>;
  cartId?: string;
  events: AppEvent[];
}

export async function findSessionState(sql: Sql, id: string): Promise<SessionState> {
  const rows = await sql`SELECT document FROM shopping_sessions WHERE id = ${id}`;
  return documentsOf<SessionState>(rows)[0] ?? { shown: [], told: {}, events: [] };
}

export function changeSessionState(
  database: Database,
  id: string,
  change: (state: SessionState) => Partial<SessionState>,
): Promise<SessionState> {
  return database.transaction(async (sql) => {
    const before = await findSessionState(sql, id);
    const state = { ...before, ...change(before) };
    const now = Date.now();
    await sql`
      INSERT INTO shopping_sessions (id, expires_at, document) VALUES (${id}, ${now + KEEP_MS}, ${JSON.stringify(state)})
      ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at, document = excluded.document`;
    await sql`DELETE FROM shopping_sessions WHERE id IN
              (SELECT id FROM shopping_sessions WHERE expires_at <= ${now} LIMIT ${SWEEP_ROWS})`;
    return state;
  });
}
