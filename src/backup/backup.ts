import { existsSync } from 'node:fs';
import { chmod, copyFile, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import Sqlite from 'better-sqlite3';
import { readSecrets } from '../dev/data-folder.ts';
import { messageOf, UserError } from '../errors.ts';
import { syncToDisk } from './disk.ts';
import {
  DATABASES,
  type FileName,
  type Manifest,
  SECRETS,
  sha256Of,
  SHOP_DATABASE,
  writeManifest,
} from './manifest.ts';
import { copyAtOneInstant } from './snapshot.ts';

/** Writes a new folder, which gets its name only once it is whole. The shop may be running. */
export async function backUp(dataFolder: string, backup: string): Promise<Manifest> {
  if (!existsSync(join(dataFolder, SHOP_DATABASE)))
    throw new UserError(`${dataFolder} holds no shop. Check --data.`);
  if (existsSync(backup))
    throw new UserError(`${backup} exists, and a backup replaces nothing. Name a new folder.`);

  const parent = dirname(resolve(backup));
  await mkdir(parent, { recursive: true });
  const partial = await mkdtemp(`${resolve(backup)}.partial-`);
  try {
    const manifest = await fill(partial, dataFolder);
    await syncToDisk(partial);
    await rename(partial, backup);
    await syncToDisk(parent);
    return manifest;
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}

async function fill(backup: string, dataFolder: string): Promise<Manifest> {
  const has = (name: FileName): boolean => existsSync(join(dataFolder, name));
  const names: FileName[] = DATABASES.filter(has);
  const manifest: Manifest = { takenAt: new Date().toISOString(), sha256: {} };
  const files = names.map((name) => ({ original: join(dataFolder, name), copy: join(backup, name) }));
  await copyAtOneInstant(files);
  for (const { original, copy } of files) {
    const damage = damageIn(copy);
    if (damage) throw new UserError(`${original} is damaged: ${damage}`);
  }

  // After the databases, so that no history in them has a newer key.
  if (has(SECRETS) || has('temporal.db')) {
    await readSecrets(dataFolder);
    await copyFile(join(dataFolder, SECRETS), join(backup, SECRETS));
    names.push(SECRETS);
  }
  for (const name of names) {
    const file = join(backup, name);
    await chmod(file, 0o600);
    await syncToDisk(file);
    manifest.sha256[name] = await sha256Of(file);
  }
  await writeManifest(backup, manifest);
  return manifest;
}

function damageIn(file: string): string | undefined {
  const database = new Sqlite(file);
  try {
    const verdict = String(database.pragma('quick_check(1)', { simple: true }));
    return verdict === 'ok' ? undefined : verdict;
  } catch (error) {
    return messageOf(error);
  } finally {
    database.close();
  }
}
