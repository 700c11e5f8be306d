import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import BetterSqlite3 from 'better-sqlite3';
import { requireEmptied } from '../db/sqlite.ts';
import type { Subject } from '../personal-data/subject.ts';
import { temporalDatabaseFile } from './data-folder.ts';

// What `dev` keeps in its data folder, and production leaves to a mail server and to Temporal.

export function mailFolderIn(dataFolder: string): string {
  return join(dataFolder, 'mail');
}

export async function eraseDevMail(dataFolder: string, subject: Subject): Promise<void> {
  const folder = mailFolderIn(dataFolder);
  for (const name of await readdir(folder).catch(() => [])) {
    const file = join(folder, name);
    if (name.endsWith('.eml') && subject.isMentionedIn(await readFile(file, 'utf8'))) await rm(file);
  }
}

export function scrubDevTemporal(dataFolder: string): void {
  const sqlite = new BetterSqlite3(temporalDatabaseFile(dataFolder), { fileMustExist: true });
  try {
    requireEmptied(sqlite.pragma('wal_checkpoint(TRUNCATE)'));
  } finally {
    sqlite.close();
  }
}
