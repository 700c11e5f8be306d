import { UserError } from '../errors.ts';
import { adoptKeyRing, type KeyRing } from '../secrets/encryption-keys.ts';
import { deriveId } from '../secrets/tokens.ts';
import type { Sql } from './database.ts';
import { readSetting, writeSetting } from './settings-store.ts';

/** Binds a database to a currency and to secrets on first use, and refuses to run it with others. */
export async function adoptDatabase(
  sql: Sql,
  currency: string,
  secret: string,
  ring: KeyRing,
): Promise<void> {
  const storedCurrency = await pin(sql, 'currency', currency);
  if (storedCurrency !== currency) {
    throw new UserError(
      `This database holds prices in ${storedCurrency}, but the shop sells in ${currency}. Use another --data folder or DATABASE_URL.`,
    );
  }
  const check = deriveId(secret, 'check');
  if ((await pin(sql, 'secret_check', check)) !== check) {
    throw new UserError(
      'EVERTILL_SECRET is not the one that made this database. Ids and links depend on it: put it back.',
    );
  }
  await adoptKeyRing(sql, ring);
}

async function pin(sql: Sql, name: string, value: string): Promise<string> {
  const stored = await readSetting(sql, name);
  if (stored === undefined) await writeSetting(sql, name, value);
  return stored ?? value;
}
