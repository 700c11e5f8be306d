import type { Sql } from '../db/database.ts';
import { readSetting } from '../db/settings-store.ts';

const REVISION = 'catalog_revision';

/** Changes with every edit and import, in any process, and never with a sale. */
export async function catalogRevision(sql: Sql): Promise<string> {
  return (await readSetting(sql, REVISION)) ?? '0';
}

export async function bumpCatalogRevision(sql: Sql): Promise<void> {
  await sql`
    INSERT INTO settings (name, value) VALUES (${REVISION}, '1')
    ON CONFLICT (name) DO UPDATE SET value = CAST(CAST(settings.value AS BIGINT) + 1 AS TEXT)`;
}
