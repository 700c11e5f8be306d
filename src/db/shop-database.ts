import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Database } from './database.ts';
import { migrations } from './migrations/index.ts';
import { hasPostgresSchema, migratePostgres } from './postgres-schema.ts';
import { connectPostgres } from './postgres.ts';
import { openSqlite } from './sqlite.ts';

export function shopDatabaseFile(dataFolder: string): string {
  return join(dataFolder, 'evertill.db');
}

/** PostgreSQL when given its URL, and otherwise SQLite in the data folder. */
export async function openShopDatabase(dataFolder: string, postgresUrl?: string): Promise<Database> {
  if (postgresUrl) {
    await migratePostgres(postgresUrl, migrations);
    return connectPostgres(postgresUrl);
  }
  await mkdir(dataFolder, { recursive: true, mode: 0o700 });
  return openSqlite(shopDatabaseFile(dataFolder), migrations);
}

export async function hasShopDatabase(dataFolder: string, postgresUrl?: string): Promise<boolean> {
  return postgresUrl ? hasPostgresSchema(postgresUrl) : existsSync(shopDatabaseFile(dataFolder));
}
