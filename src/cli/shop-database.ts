import type { Database } from '../db/database.ts';
import { hasShopDatabase, openShopDatabase } from '../db/shop-database.ts';
import { UserError } from '../errors.ts';

// Every command works on DATABASE_URL where that is set, and otherwise on the file in its data folder.

export function openOrCreateDatabase(dataFolder: string): Promise<Database> {
  return openShopDatabase(dataFolder, process.env.DATABASE_URL);
}

export async function findDatabase(dataFolder: string): Promise<Database | undefined> {
  const exists = await hasShopDatabase(dataFolder, process.env.DATABASE_URL);
  return exists ? openOrCreateDatabase(dataFolder) : undefined;
}

export async function openExisting(dataFolder: string): Promise<Database> {
  const database = await findDatabase(dataFolder);
  if (database) return database;
  const [place, setting] = process.env.DATABASE_URL
    ? ['The PostgreSQL database', 'DATABASE_URL']
    : [dataFolder, '--data'];
  throw new UserError(
    `${place} holds no shop. Check ${setting}, or run \`evertill catalog import FILE\` first.`,
  );
}
