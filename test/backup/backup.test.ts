import { existsSync } from 'node:fs';
import { cp, mkdtemp, readdir, readFile, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import { backUp } from '../../src/backup/backup.ts';
import { restore } from '../../src/backup/restore.ts';
import { copyAtOneInstant } from '../../src/backup/snapshot.ts';
import { readSetting, writeSetting } from '../../src/db/settings-store.ts';
import { openShopDatabase } from '../../src/db/shop-database.ts';
import { loadOrMakeSecrets, lockFolder } from '../../src/dev/data-folder.ts';
import { evertill, ROOT, Server } from '../support/processes.ts';

let folder, data, backup;

async function withShop(work, at = data) {
  const database = await openShopDatabase(at);
  return database.transaction(work).finally(() => database.close());
}
const setState = (state) => withShop((sql) => writeSetting(sql, 'state', state));
const stateOf = (at = data) => withShop((sql) => readSetting(sql, 'state'), at);

beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), 'evertill-'));
  [data, backup] = [join(folder, 'data'), join(folder, "Zoë's backups", 'monday')];
  await setState('backed up');
  await loadOrMakeSecrets(data);
  await backUp(data, backup);
  await setState('current');
});
afterEach(() => rm(folder, { recursive: true }));

test('files that are written in turn are copied at one instant', async () => {
  const files = ['a', 'b', 'c'].map((name) => join(folder, name));
  const program = `
    const files = process.argv.slice(1).map((file) => new (require('better-sqlite3'))(file));
    for (const file of files) file.exec('PRAGMA journal_mode = WAL; CREATE TABLE counter AS SELECT 0 AS n');
    console.log('counting');
    for (const pause = new Int32Array(new SharedArrayBuffer(4)); ; Atomics.wait(pause, 0, 0, 0.2))
      for (const file of files) file.exec('UPDATE counter SET n = n + 1');`;
  const writer = new Server(process.execPath, ['--eval', program, ...files], {}, { cwd: ROOT });
  try {
    await writer.ready(() => writer.output.includes('counting'));
    for (const seen = new Set(); seen.size < 20;) {
      await copyAtOneInstant(files.map((original) => ({ original, copy: `${original}.copy` })));
      const [a, b, c] = files.map((file) => {
        const copy = new Sqlite(`${file}.copy`);
        const count = copy.prepare('SELECT n FROM counter').pluck().get() as number;
        copy.close();
        return count;
      });
      expect(['0,0', '1,0', '1,1']).toContain(String([a - c, b - c]));
      seen.add(a);
    }
  } finally {
    await writer.stop();
  }
});

test('a backup is private, and a restore keeps what it replaces', async () => {
  for (const path of [backup, join(backup, 'secrets.json'), join(backup, 'evertill.db')])
    expect((await stat(path)).mode & 0o077).toBe(0);
  await expect(restore(backup, data, false)).rejects.toThrow('--replace');
  const { setAside } = await restore(backup, data, true);
  expect([await stateOf(), await stateOf(setAside)]).toEqual(['backed up', 'current']);
});

test('a damaged shop is neither opened nor backed up, and a restore mends it', async () => {
  const file = join(data, 'evertill.db');
  await writeFile(file, (await readFile(file)).fill(7, 8192));
  await expect(backUp(data, join(folder, 'second'))).rejects.toThrow(/evertill.db.*(damaged|malformed)/);
  await writeFile(file, 'not a database'.repeat(100));
  await expect(stateOf()).rejects.toThrow(/Cannot open .*evertill.db/);
  expect((await readdir(folder)).filter((name) => name.startsWith('second'))).toEqual([]);
  await restore(backup, data, true);
  expect(await stateOf()).toBe('backed up');
});

async function flipBit(file) {
  const bytes = await readFile(file);
  bytes[bytes.length >> 1] ^= 1;
  await writeFile(file, bytes);
}

async function backUpNewer() {
  await cp(backup, join(folder, 'newer'), { recursive: true });
  await withShop(
    (sql) => sql`INSERT INTO migrations (timestamp, name) VALUES (1, 'Next')`,
    join(folder, 'newer'),
  );
  await rm(backup, { recursive: true });
  await backUp(join(folder, 'newer'), backup);
}

test.each([
  ['has a flipped bit', () => flipBit(join(backup, 'evertill.db')), 'evertill.db does not match'],
  ['is cut short', () => truncate(join(backup, 'evertill.db'), 4096), 'evertill.db does not match'],
  ['lacks its secrets', () => rm(join(backup, 'secrets.json')), 'secrets.json is missing'],
  ["has another backup's file", () => writeFile(join(backup, 'psp.db'), ''), 'psp.db does not match'],
  ['has half a manifest', () => truncate(join(backup, 'manifest.json'), 60), 'is damaged'],
  ['is not there', () => rm(backup, { recursive: true }), 'not a folder that'],
  ['is from a newer release', backUpNewer, 'newer than this Evertill'],
])('a backup that %s leaves the data as it was', async (_, harm, message) => {
  await harm();
  const before = await readdir(data);
  await expect(restore(backup, data, true)).rejects.toThrow(message);
  expect((await readdir(data)).filter((name) => name !== 'dev.lock')).toEqual(before);
  expect(await stateOf()).toBe('current');
});

test('a shop that is running is not replaced', async () => {
  const lock = lockFolder(data);
  await expect(restore(backup, data, true)).rejects.toThrow('Stop it');
  lock.release();
  await withShop(() => expect(restore(backup, data, true)).rejects.toThrow('is in use'));
  expect(await stateOf()).toBe('current');
});

test('a backup replaces nothing, and does not pass an old file off for a PostgreSQL shop', async () => {
  const second = join(folder, 'second');
  await expect(backUp(data, backup)).rejects.toThrow('exists');
  await expect(backUp(folder, second)).rejects.toThrow('holds no shop');
  expect(
    await evertill(['backup', second, '--data', data], { DATABASE_URL: 'postgres:///shop' }),
  ).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('pg_dump'),
  });
  expect(existsSync(second)).toBe(false);
});
