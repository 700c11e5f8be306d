import { randomBytes } from 'node:crypto';
import type { Sql } from '../db/database.ts';
import { readSetting, writeSetting } from '../db/settings-store.ts';
import { UserError } from '../errors.ts';
import { deriveId } from './tokens.ts';

const KEY_BYTES = 32;
const KEYS_USED = 'encryption_keys_used';

export interface EncryptionKey {
  id: string;
  key: Buffer;
}

export type KeyRing = [current: EncryptionKey, ...older: EncryptionKey[]];

/** A new key, written as `id:base64`. */
export function generateEncryptionKey(): string {
  const id = `${new Date().toISOString().slice(0, 10)}-${randomBytes(2).toString('hex')}`;
  return `${id}:${randomBytes(KEY_BYTES).toString('base64')}`;
}

export function parseKeyRing(text: string): KeyRing {
  const keys = text.split(',').map((entry) => {
    const [id = '', encoded = ''] = entry.trim().split(':');
    return { id, key: Buffer.from(encoded, 'base64') };
  });
  const isSound = keys.every(({ id, key }) => /^[\w-]+$/.test(id) && key.length === KEY_BYTES);
  if (isSound && new Set(keys.map(({ id }) => id)).size === keys.length) return keys as KeyRing;
  throw new UserError(
    'EVERTILL_ENCRYPTION_KEYS must list keys as id:base64 (32 bytes), each id once, separated by commas. ' +
      '`evertill keys generate` prints one.',
  );
}

/** Refuses to start without a key that stored histories need, and notes that the current key is now one of them. */
export async function adoptKeyRing(sql: Sql, ring: KeyRing): Promise<void> {
  const used = await keysUsed(sql);
  for (const [id, check] of Object.entries(used)) {
    if (ring.some((key) => key.id === id && checkValueOf(key) === check)) continue;
    throw new UserError(
      `Workflow histories are encrypted with the key "${id}", which is missing or changed. Put it back; ` +
        `or, once those histories are past retention, run \`evertill keys retire ${id}\`.`,
    );
  }
  const [current] = ring;
  if (current.id in used) return;
  await writeSetting(sql, KEYS_USED, JSON.stringify({ ...used, [current.id]: checkValueOf(current) }));
}

export async function retireKey(sql: Sql, id: string): Promise<void> {
  const { [id]: retired, ...kept } = await keysUsed(sql);
  if (!retired)
    throw new UserError(`No key "${id}" has been used. Used: ${Object.keys(kept).join(', ') || 'none'}.`);
  await writeSetting(sql, KEYS_USED, JSON.stringify(kept));
}

async function keysUsed(sql: Sql): Promise<Record<string, string>> {
  return JSON.parse((await readSetting(sql, KEYS_USED)) ?? '{}') as Record<string, string>;
}

function checkValueOf({ key }: EncryptionKey): string {
  return deriveId(key.toString('hex'), 'check');
}
