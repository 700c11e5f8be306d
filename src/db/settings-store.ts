import type { Sql } from './database.ts';

export async function readSetting(sql: Sql, name: string): Promise<string | undefined> {
  const [row] = await sql<{ value: string }>`SELECT value FROM settings WHERE name = ${name}`;
  return row?.value;
}

export async function writeSetting(sql: Sql, name: string, value: string): Promise<void> {
  await sql`INSERT INTO settings (name, value) VALUES (${name}, ${value})
            ON CONFLICT (name) DO UPDATE SET value = excluded.value`;
}
