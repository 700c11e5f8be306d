// Records one history of each path for replay.test.ts. Run `npm run histories` to add a path; a history that a
// release has made is never recorded again, since later code must still replay it.
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { historyToJSON, JSONToPayload, payloadToJSON } from '@temporalio/common/proto-utils';
import { parseKeyRing } from '../../src/secrets/encryption-keys.ts';
import { EncryptionCodec } from '../../src/temporal/codec.ts';
import { startModel } from '../support/model-stand-in.ts';
import { eventually, ROOT } from '../support/processes.ts';
import { DevShop, type Json } from '../support/shop.ts';
import { PATHS, SETTINGS } from './paths.ts';

const model = await startModel();
const shop = await DevShop.start({
  ...SETTINGS,
  agents: { models: [{ ...model.settings, tasks: ['research', 'merchant'] }] },
});
const { encryptionKeys } = JSON.parse(await readFile(join(shop.data, 'secrets.json'), 'utf8'));
const codec = new EncryptionCodec(parseKeyRing(encryptionKeys));
const { workflow } = new Client({
  connection: await Connection.connect({ address: shop.info.temporalAddress }),
});

/** Decrypted, so that it needs no key, and without the names of this machine's processes and files. */
async function plain(value: Json): Promise<Json> {
  if (Array.isArray(value)) return Promise.all(value.map(plain));
  if (typeof value !== 'object' || value === null) return value;
  if (value.metadata?.encoding) {
    const [payload] = await codec.decode([JSONToPayload(value)]);
    const data = Buffer.from(
      String(Buffer.from(payload.data ?? [])).replace(/"stack_trace":"(\\.|[^"])*"/, '"stack_trace":""'),
    );
    return payloadToJSON({ ...payload, data });
  }
  const kept = Object.entries(value).filter(([name]) => !['identity', 'workerVersion'].includes(name));
  return Object.fromEntries(await Promise.all(kept.map(async ([name, child]) => [name, await plain(child)])));
}

for (const [name, walk] of Object.entries(PATHS)) {
  const file = join(ROOT, 'test', 'histories', `${name}.json`);
  if (existsSync(file)) continue;
  const handle = workflow.getHandle(await walk(shop, model));
  await eventually(async () => (await handle.describe()).status.name !== 'RUNNING');
  await writeFile(
    file,
    `${JSON.stringify(await plain(JSON.parse(historyToJSON(await handle.fetchHistory()))))}\n`,
  );
  console.log(`Recorded ${name}`);
}
await shop.close();
process.exit();
