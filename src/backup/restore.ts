import { existsSync } from 'node:fs';
import { chmod, copyFile, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { refuseNewer } from '../db/migration.ts';
import { migrations } from '../db/migrations/index.ts';
import { devInfoFile, lockFolder } from '../dev/data-folder.ts';
import { UserError } from '../errors.ts';
import { syncToDisk } from './disk.ts';
import {
  DATABASES,
  FILES,
  filesOf,
  type Manifest,
  readManifest,
  SECRETS,
  sha256Of,
  SHOP_DATABASE,
} from './manifest.ts';

/** Left behind, a database's log would be replayed over the restored file. */
const OLD_FILES = [SECRETS, ...DATABASES.flatMap((name) => [name, `${name}-wal`, `${name}-shm`])];

export interface Restored {
  manifest: Manifest;
  /** Where the files that were replaced now lie. */
  setAside?: string;
}

/** Touches nothing until the whole backup has been copied and checked, and deletes nothing even then. */
export async function restore(backup: string, dataFolder: string, mayReplace: boolean): Promise<Restored> {
  const manifest = await readManifest(backup);
  await mkdir(dataFolder, { recursive: true, mode: 0o700 });
  const lock = lockFolder(dataFolder);
  const staging = await mkdtemp(join(dataFolder, 'restoring-'));
  try {
    await stage(backup, manifest, staging);
    const isOccupied = FILES.some((name) => existsSync(join(dataFolder, name)));
    if (isOccupied && !mayReplace)
      throw new UserError(`${dataFolder} holds a shop. Pass --replace, or another --data folder.`);
    for (const name of DATABASES) requireUnused(join(dataFolder, name));

    const setAside = await moveAside(dataFolder);
    for (const name of filesOf(manifest)) await rename(join(staging, name), join(dataFolder, name));
    await syncToDisk(dataFolder);
    return { manifest, setAside };
  } finally {
    await rm(staging, { recursive: true, force: true });
    lock.release();
  }
}

async function stage(backup: string, manifest: Manifest, staging: string): Promise<void> {
  const damaged = (fault: string): UserError => new UserError(`The backup is damaged: ${fault}.`);
  for (const name of FILES) {
    const [original, copy, expected] = [join(backup, name), join(staging, name), manifest.sha256[name]];
    if (!existsSync(original) && !expected) continue;
    if (!existsSync(original)) throw damaged(`${original} is missing`);
    await copyFile(original, copy);
    await chmod(copy, 0o600);
    await syncToDisk(copy);
    if ((await sha256Of(copy)) !== expected) throw damaged(`${original} does not match its checksum`);
  }
  // It is not migrated here, so that the release that made it can still open it.
  const database = new Sqlite(join(staging, SHOP_DATABASE));
  try {
    const applied = database.prepare<[], { name: string }>('SELECT name FROM migrations').all();
    refuseNewer(
      applied,
      migrations.map((Migration) => new Migration()),
    );
  } finally {
    database.close();
  }
}

/** `serve` takes no lock on the folder, but every connection to a file holds a shared lock on that file. */
function requireUnused(file: string): void {
  if (!existsSync(file)) return;
  const database = new Sqlite(file, { timeout: 1000 });
  try {
    database.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE');
  } catch (error) {
    // Any other failure is the damage that the restore is meant to mend.
    if ((error as { code?: string }).code?.startsWith('SQLITE_BUSY'))
      throw new UserError(`${file} is in use. Stop the shop first.`);
  } finally {
    database.close();
  }
}

async function moveAside(dataFolder: string): Promise<string | undefined> {
  await rm(devInfoFile(dataFolder), { force: true });
  const names = OLD_FILES.filter((name) => existsSync(join(dataFolder, name)));
  if (names.length === 0) return undefined;
  const folder = await mkdtemp(join(dataFolder, 'replaced-'));
  for (const name of names) await rename(join(dataFolder, name), join(folder, name));
  await syncToDisk(folder);
  return folder;
}
