import type { Sql } from '../db/database.ts';

export async function hasSeenEvent(sql: Sql, id: string): Promise<boolean> {
  return (await sql`SELECT 1 FROM provider_events WHERE id = ${id}`).length > 0;
}

export async function noteEvent(sql: Sql, id: string): Promise<void> {
  await sql`INSERT INTO provider_events (id, received_at) VALUES (${id}, ${Date.now()}) ON CONFLICT DO NOTHING`;
}
