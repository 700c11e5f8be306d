import type { Sql } from '../db/database.ts';
import { documentsOf, type Page } from '../db/documents.ts';
import type { Notice } from './notice.ts';

export async function saveNotice(sql: Sql, notice: Notice): Promise<void> {
  await sql`INSERT INTO notices (id, checkout_id, status, created_at, document)
            VALUES (${notice.id}, ${notice.checkoutId}, ${notice.status}, ${notice.createdAt}, ${JSON.stringify(notice)})
            ON CONFLICT (id) DO UPDATE SET status = excluded.status, created_at = excluded.created_at, document = excluded.document
            WHERE notices.status <> 'delivered'`;
}

export async function findNotice(sql: Sql, id: string): Promise<Notice | undefined> {
  return documentsOf<Notice>(await sql`SELECT document FROM notices WHERE id = ${id}`)[0];
}

/** Oldest first. */
export async function findPendingNotices(sql: Sql, checkoutId: string): Promise<Notice[]> {
  const rows =
    await sql`SELECT document FROM notices WHERE checkout_id = ${checkoutId} AND status = 'pending'`;
  return documentsOf<Notice>(rows).sort(
    (a, b) => a.state.revision - b.state.revision || a.createdAt - b.createdAt,
  );
}

export async function listUndelivered(sql: Sql, status: 'pending' | 'dead', page: Page): Promise<Notice[]> {
  return documentsOf(
    await sql`SELECT document FROM notices WHERE status <> 'delivered' AND status = ${status} AND id > ${page.after}
              ORDER BY id LIMIT ${page.limit}`,
  );
}
