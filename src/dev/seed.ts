import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { findAgent, saveAgent } from '../access/agent-store.ts';
import { addKey } from '../access/key-store.ts';
import { importCatalog, type ImportReport } from '../catalog/import/import-catalog.ts';
import { type CatalogFile, importOptionsOf } from '../catalog/import/settings.ts';
import type { Database } from '../db/database.ts';
import { readSetting, writeSetting } from '../db/settings-store.ts';
import { messageOf, UserError } from '../errors.ts';

export const DEV_AGENT_ID = 'agt_dev';
const CATALOG_DIGEST = 'shop_catalog_digest';

export function addDevAgent(database: Database, key: string): Promise<void> {
  return database.transaction(async (sql) => {
    if (await findAgent(sql, DEV_AGENT_ID)) return;
    await saveAgent(sql, {
      id: DEV_AGENT_ID,
      name: 'Development agent',
      disabled: false,
      createdAt: Date.now(),
    });
    await addKey(sql, DEV_AGENT_ID, key);
  });
}

/** Imports the shop folder's catalog only when the file or its options have changed, so that a restart undoes no edit. */
export async function importIfChanged(
  database: Database,
  catalog: CatalogFile,
): Promise<ImportReport | undefined> {
  const { file, ...options } = catalog;
  const hash = createHash('sha256').update(JSON.stringify(options));
  await pipeline(createReadStream(file), hash).catch((error: unknown) => {
    throw new UserError(`Cannot read the catalog that shop.yaml names (${messageOf(error)}).`);
  });
  const digest = (hash.read() as Buffer).toString('hex');
  if ((await readSetting(database.read, CATALOG_DIGEST)) === digest) return undefined;

  const report = await importCatalog({ ...importOptionsOf(catalog), database, source: 'shop' });
  await database.transaction((sql) => writeSetting(sql, CATALOG_DIGEST, digest));
  return report;
}
