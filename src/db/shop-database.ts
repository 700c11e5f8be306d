import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Database } from './database.ts';
import { migrations } from './migrations/index.ts';
import { openSqlite } from './sqlite.ts';

export function shopDatabaseFile(dataFolder: string): string {
  return join(dataFolder, 'evertill.db');
}

export async function openShopDatabase(dataFolder: string): Promise<Database> {
  await mkdir(dataFolder, { recursive: true, mode: 0o700 });
  return openSqlite(shopDatabaseFile(dataFolder), migrations);
}
