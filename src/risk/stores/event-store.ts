import { composed, filtersOn } from '../../db/composed.ts';
import type { Sql } from '../../db/database.ts';
import { documentsOf, type Page } from '../../db/documents.ts';
import type { CommerceEvent } from '../event.ts';
import type { EventType } from '../facts.ts';

export async function saveEvent(sql: Sql, event: CommerceEvent): Promise<CommerceEvent> {
  await sql`
    INSERT INTO risk_events (position, id, checkout_id, type, document)
    VALUES ((SELECT COALESCE(MAX(position), 0) + 1 FROM risk_events), ${event.id}, ${event.checkoutId}, ${event.type},
            ${JSON.stringify(event)})
    ON CONFLICT (id) DO UPDATE SET document = excluded.document`;
  return event;
}

export async function findEvent(sql: Sql, id: string): Promise<CommerceEvent | undefined> {
  return documentsOf<CommerceEvent>(await sql`SELECT document FROM risk_events WHERE id = ${id}`)[0];
}

/** Oldest first. */
export async function findEvents(sql: Sql, checkoutId: string): Promise<CommerceEvent[]> {
  return documentsOf(
    await sql`SELECT document FROM risk_events WHERE checkout_id = ${checkoutId} ORDER BY position`,
  );
}

/** Newest first. */
export async function listEvents(
  sql: Sql,
  { after, limit, type }: Page & { type?: EventType },
): Promise<CommerceEvent[]> {
  const [last] = await sql<{ position: number }>`SELECT position FROM risk_events WHERE id = ${after}`;
  if (after && !last) return [];
  const [filters, values] = filtersOn({ type });
  const query = `SELECT document FROM risk_events WHERE position < ? ${filters} ORDER BY position DESC LIMIT ?`;
  return documentsOf(await composed(sql, query, last?.position ?? Number.MAX_SAFE_INTEGER, ...values, limit));
}
