import { composed, filtersOn } from '../db/composed.ts';
import type { Sql } from '../db/database.ts';
import { documentsOf } from '../db/documents.ts';

/** One attempt to change something. It holds no text from the request's body, where secrets and buyers' data can be. */
export interface AuditEntry {
  position: number;
  at: number;
  /** Absent when the key was not known. */
  operator?: { id: string; name: string };
  /** Such as `POST /orders/:id/refund`. */
  action: string;
  target?: string;
  /** The fields that were sent: numbers and booleans with their values, the rest as null. */
  fields?: Record<string, number | boolean | null>;
  /** An entry stays `started` if the server died before it knew the outcome. */
  outcome: 'started' | 'done' | 'refused' | 'failed';
  /** The error code, unless it was done. */
  code?: string;
}

export interface AuditPage {
  before?: number;
  operatorId?: string;
  target?: string;
  limit: number;
}

export async function appendAuditEntry(sql: Sql, fields: Omit<AuditEntry, 'position'>): Promise<AuditEntry> {
  const [last] = await sql<{ position: number | null }>`SELECT MAX(position) AS position FROM audit_log`;
  const entry = { ...fields, position: (last?.position ?? 0) + 1 };
  await sql`INSERT INTO audit_log (position, operator_id, target, document)
            VALUES (${entry.position}, ${entry.operator?.id ?? ''}, ${entry.target ?? ''}, ${JSON.stringify(entry)})`;
  return entry;
}

export async function finishAuditEntry(sql: Sql, entry: AuditEntry): Promise<void> {
  await sql`UPDATE audit_log SET target = ${entry.target ?? ''}, document = ${JSON.stringify(entry)}
            WHERE position = ${entry.position}`;
}

/** Newest first. */
export async function listAuditEntries(sql: Sql, page: AuditPage): Promise<AuditEntry[]> {
  const [filters, values] = filtersOn({ operator_id: page.operatorId, target: page.target });
  const query = `SELECT document FROM audit_log WHERE position < ? ${filters} ORDER BY position DESC LIMIT ?`;
  return documentsOf(
    await composed(sql, query, page.before ?? Number.MAX_SAFE_INTEGER, ...values, page.limit),
  );
}
