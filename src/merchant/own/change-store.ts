import type { Sql } from '../../db/database.ts';
import { documentsOf, type Page } from '../../db/documents.ts';
import type { StagedChange } from '../records.ts';

export async function findChange(sql: Sql, id: string): Promise<StagedChange | undefined> {
  return documentsOf<StagedChange>(await sql`SELECT document FROM staged_changes WHERE id = ${id}`)[0];
}

export async function saveChange(sql: Sql, change: StagedChange): Promise<void> {
  await sql`
    INSERT INTO staged_changes (id, status, staged_at, document)
    VALUES (${change.id}, ${change.status}, ${Date.parse(change.staged_at)}, ${JSON.stringify(change)})
    ON CONFLICT (id) DO UPDATE SET status = excluded.status, document = excluded.document`;
}

export async function countPendingChanges(sql: Sql): Promise<number> {
  const [row] = await sql<{
    count: number;
  }>`SELECT COUNT(*) AS count FROM staged_changes WHERE status = 'staged'`;
  return Number(row?.count);
}

/** Oldest first. */
export async function listPendingChanges(sql: Sql, { after, limit }: Page): Promise<StagedChange[]> {
  return documentsOf(
    await sql`
      SELECT document FROM staged_changes WHERE status = 'staged'
        AND (staged_at, id) > (COALESCE((SELECT staged_at FROM staged_changes WHERE id = ${after}), 0), ${after})
      ORDER BY staged_at, id LIMIT ${limit}`,
  );
}

/** Newest first. */
export async function listDecidedChanges(sql: Sql, { after, limit }: Page): Promise<StagedChange[]> {
  const [last] = await sql<{ at: number }>`SELECT staged_at AS at FROM staged_changes WHERE id = ${after}`;
  return documentsOf(
    await sql`
      SELECT document FROM staged_changes WHERE status <> 'staged'
        AND (staged_at, id) < (${last?.at ?? Number.MAX_SAFE_INTEGER}, ${after})
      ORDER BY staged_at DESC, id DESC LIMIT ${limit}`,
  );
}
