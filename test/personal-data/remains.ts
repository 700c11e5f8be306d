import { createDecipheriv } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import proto from '@temporalio/proto';
import { composed } from '../../src/db/composed.ts';
import type { Sql } from '../../src/db/database.ts';
import { type KeyRing, parseKeyRing } from '../../src/secrets/encryption-keys.ts';
import { openTestDatabase, SHARED_POSTGRES } from '../support/databases.ts';
import type { DevShop } from '../support/shop.ts';

// What someone with the shop's disk and all of its keys could read. It shares no search with the erasure.

const IV_BYTES = 12;

export async function tableNames(sql: Sql) {
  const tables = SHARED_POSTGRES
    ? await sql<{ name: string }>`SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()`
    : await sql<{
        name: string;
      }>`SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'`;
  return tables.map(({ name }) => name);
}

/** Readable text, by where it was found. */
export async function remainsOf(shop: DevShop) {
  const { encryptionKeys } = JSON.parse(await readFile(join(shop.data, 'secrets.json'), 'utf8'));
  const keys = parseKeyRing(encryptionKeys);
  const remains: Record<string, string> = { output: shop.server.output };

  const database = await openTestDatabase(shop.data);
  for (const name of await tableNames(database.read))
    remains[`table ${name}`] = JSON.stringify(await composed(database.read, `SELECT * FROM ${name}`));
  await database.close();

  const connection = await Connection.connect({ address: shop.info.temporalAddress });
  const { workflow } = new Client({ connection });
  for await (const { workflowId, runId } of workflow.list()) {
    const history = await workflow.getHandle(workflowId, runId).fetchHistory();
    const bytes = Buffer.from(proto.temporal.api.history.v1.History.encode(history).finish());
    remains[`workflow ${workflowId} ${runId}`] = readable(bytes, keys);
  }
  await connection.close();

  for (const name of await readdir(shop.data, { recursive: true })) {
    const bytes = await readFile(join(shop.data, name)).catch(() => undefined);
    if (bytes) remains[`file ${name}`] = readable(bytes, keys);
  }
  return remains;
}

export function placesWith(remains: Record<string, string>, ...texts: string[]) {
  return Object.entries(remains).flatMap(([place, content]) => {
    const lower = content.toLowerCase();
    return texts.some((text) => lower.includes(text.toLowerCase())) ? [place] : [];
  });
}

/** The bytes, and whatever follows a payload's metadata, decrypted. No tag is checked, so a fragment is read too. */
function readable(bytes: Buffer, keys: KeyRing) {
  const texts = [bytes.toString('latin1')];
  for (const { id, key } of keys) {
    for (const mark of [`${id}\x12`, 'binary/encrypted\x12']) {
      for (let at = bytes.indexOf(mark); at >= 0; at = bytes.indexOf(mark, at + 1)) {
        let [start, length] = [at + mark.length, 0];
        for (let scale = 1, more = true; more; scale *= 128, start++) {
          length += (bytes[start] & 127) * scale;
          more = bytes[start] > 127;
        }
        const data = bytes.subarray(start, start + length);
        if (data.length <= IV_BYTES) continue;
        const decipher = createDecipheriv('aes-256-gcm', key, data.subarray(0, IV_BYTES));
        texts.push(decipher.update(data.subarray(IV_BYTES)).toString('latin1'));
      }
    }
  }
  return texts.join('\n');
}
