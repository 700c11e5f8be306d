import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** Debian keeps the server's programs off the PATH. */
const DEBIAN = '/usr/lib/postgresql';

/** With TEST_DATABASE=postgres, the global set-up starts a server for the whole run. */
export const SHARED_POSTGRES = process.env.TEST_POSTGRES_URL;

export function postgresProgram(name: string) {
  const [newest] = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  return newest ? join(DEBIAN, newest, 'bin', name) : name;
}

/** The database that stands in for a data folder's file, made on first use. None without a server. */
export function databaseUrlOf(dataFolder: string, serverUrl = SHARED_POSTGRES) {
  if (!serverUrl) return undefined;
  const name = `shop_${createHash('sha256').update(resolve(dataFolder)).digest('hex').slice(0, 16)}`;
  const flags = ['--maintenance-db', `${serverUrl}/postgres`, name];
  const { status, stderr } = spawnSync(postgresProgram('createdb'), flags, { encoding: 'utf8' });
  if (status !== 0 && !stderr?.includes('already exists')) throw new Error(`createdb failed: ${stderr}`);
  return `${serverUrl}/${name}`;
}

/** A child's environment. Whatever DATABASE_URL the developer has set never reaches it. */
export function environmentOf(args: string[], env: Record<string, string | undefined> = {}) {
  const dataFolder = args.includes('--data') ? args[args.lastIndexOf('--data') + 1] : env.EVERTILL_DATA;
  const DATABASE_URL = 'DATABASE_URL' in env ? undefined : dataFolder && databaseUrlOf(dataFolder);
  return { ...process.env, DATABASE_URL, ...env };
}

/** What `evertill` opens when a test gives it this data folder. */
export async function openTestDatabase(dataFolder: string) {
  const { openShopDatabase } = await import('../../src/db/shop-database.ts');
  return openShopDatabase(dataFolder, databaseUrlOf(dataFolder));
}
