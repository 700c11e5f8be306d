import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import * as fc from 'fast-check';
import { migration } from '../../src/db/migration.ts';
import { migrations } from '../../src/db/migrations/index.ts';
import { migratePostgres } from '../../src/db/postgres-schema.ts';
import { connectPostgres } from '../../src/db/postgres.ts';
import { readSetting, writeSetting } from '../../src/db/settings-store.ts';
import { shopDatabaseFile } from '../../src/db/shop-database.ts';
import { openSqlite } from '../../src/db/sqlite.ts';
import { databaseUrlOf, SHARED_POSTGRES } from '../support/databases.ts';
import { evertill, ROOT } from '../support/processes.ts';

let folder, url, opened;

beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), 'evertill-'));
  [url, opened] = [databaseUrlOf(folder), []];
});
afterEach(async () => {
  await Promise.all(opened.map((database) => database.close()));
  await rm(folder, { recursive: true });
});

/** As a release would that has these statements as its newest migration. */
async function open(...statements) {
  const known =
    statements.length > 0 ? [...migrations, migration('Next1999000000000', statements)] : migrations;
  if (url) await migratePostgres(url, known);
  opened.push(url ? connectPostgres(url) : await openSqlite(shopDatabaseFile(folder), known));
  return opened.at(-1);
}

const importCatalog = (env = {}) =>
  evertill(
    ['catalog', 'import', `${ROOT}examples/demo-shop/catalog.csv`, '--currency', 'USD', '--data', folder],
    env,
  );

describe('either engine', () => {
  test('keeps any text, and sorts it by its bytes', async () => {
    const database = await open('CREATE TABLE texts (id TEXT PRIMARY KEY)');
    const text = fc.string({ unit: fc.constantFrom(..."\0\x01\x02aB_-é😀'?$1\\"), maxLength: 4 });
    const property = fc.asyncProperty(fc.uniqueArray(text), text, async (ids, after) => {
      await database.transaction(async (sql) => {
        await sql`DELETE FROM texts`;
        for (const id of ids) await sql`INSERT INTO texts (id) VALUES (${id})`;
      });
      const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
      const rows =
        await database.read`SELECT id FROM texts WHERE id IN (${ids}) AND id > ${after} ORDER BY id`;
      expect(rows.map(({ id }) => id)).toEqual(ids.filter((id) => byBytes(id, after) > 0).sort(byBytes));
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test('gives wide numbers, counts, sums and truths as numbers', async () => {
    const database = await open('CREATE TABLE numbers (n INTEGER)');
    await database.transaction((sql) => sql`INSERT INTO numbers (n) VALUES (${2 ** 52}), (${1}), (${null})`);
    expect(
      await database.read`
        SELECT MAX(n) AS most, COUNT(*) AS count, SUM(n) AS sum, MIN(n) = 1 AS truth FROM numbers
        WHERE n > ${0.5} AND ${undefined} IS NULL AND ${'text'} IS NOT NULL`,
    ).toEqual([{ most: 2 ** 52, count: 2, sum: 2 ** 52 + 1, truth: 1 }]);
  });

  test('keeps nothing of a transaction that fails, and goes on', async () => {
    const database = await open();
    const failing = (fail) =>
      database.transaction(async (sql) => {
        await writeSetting(sql, 'lost', '1');
        await fail(sql);
      });
    await expect(failing(() => Promise.reject(new Error('Changed my mind')))).rejects.toThrow('my mind');
    await expect(failing((sql) => sql`SELECT * FROM nowhere`)).rejects.toThrow('nowhere');
    await database.transaction((sql) => writeSetting(sql, 'kept', '1'));
    expect(await database.read`SELECT name FROM settings`).toEqual([{ name: 'kept' }]);
  });

  test('leaves the data as it was when a migration fails', async () => {
    const database = await open();
    await database.transaction((sql) => writeSetting(sql, 'name', 'before'));
    const statements = ['CREATE TABLE next (id TEXT)', `UPDATE settings SET value = 'after'`];
    await expect(open(...statements, 'DROP TABLE nowhere')).rejects.toThrow(/is as it was: .*nowhere/);
    expect(await readSetting(database.read, 'name')).toBe('before');
    expect(await readSetting((await open(...statements)).read, 'name')).toBe('after');
  });

  test('is migrated once by processes that start together', async () => {
    for (const { stderr } of await Promise.all([importCatalog(), importCatalog(), importCatalog()]))
      expect(stderr).toMatch(/^$|Another import began/);
    expect(await (await open()).read`SELECT name FROM migrations`).toHaveLength(migrations.length);
  });

  test('is refused when it is newer than the code', async () => {
    const database = await open('CREATE TABLE next (id TEXT)');
    expect(await importCatalog()).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/newer.*Next1999/),
    });
    expect(await database.read`SELECT id FROM products`).toEqual([]);
  });
});

test('SQLite waits for another process that is setting up the same new file', async () => {
  const other = new Sqlite(shopDatabaseFile(folder)).exec('BEGIN IMMEDIATE');
  const [database] = await Promise.all([
    openSqlite(other.name, migrations),
    sleep(300).then(() => other.close()),
  ]);
  opened.push(database);
  expect(await database.read`PRAGMA journal_mode`).toEqual([{ journal_mode: 'wal' }]);
});

test.each([
  ['mysql://shop:hunter2@127.0.0.1/shop', 'must look like postgres://'],
  ['postgres://shop:hunter2@[/shop', 'Invalid URL'],
])('the DATABASE_URL %s is refused, without its password', async (DATABASE_URL, reason) => {
  const { code, stderr } = await importCatalog({ DATABASE_URL });
  expect([code, stderr]).toEqual([1, expect.stringContaining(reason)]);
  expect(stderr).not.toContain('hunter2');
});

(SHARED_POSTGRES ? describe : describe.skip)('PostgreSQL', () => {
  const increment = async (sql) =>
    writeSetting(sql, 'n', String(Number((await readSetting(sql, 'n')) ?? 0) + 1));

  test('runs the transactions of many connections one at a time', async () => {
    const databases = [await open(), await open(), await open(), await open()];
    await Promise.all(Array.from({ length: 200 }, (_, index) => databases[index % 4].transaction(increment)));
    expect(await readSetting(databases[0].read, 'n')).toBe('200');
  });

  test('reports no commit for work that has swallowed an error', async () => {
    const database = await open();
    const swallowing = database.transaction(async (sql) => {
      await increment(sql);
      await sql`SELECT * FROM nowhere`.catch(() => undefined);
    });
    await expect(swallowing).rejects.toThrow('PostgreSQL');
    expect(await readSetting(database.read, 'n')).toBeUndefined();
  });

  test('takes the turn from a process that has frozen, whose work is then lost', async () => {
    const [frozen, other] = [await open(), await open()];
    const late = frozen.transaction(async (sql) => {
      await writeSetting(sql, 'n', '100');
      await other.transaction(increment);
    });
    await expect(late).rejects.toThrow('PostgreSQL');
    expect(await readSetting(frozen.read, 'n')).toBe('1');
  });

  test("refuses another program's database", async () => {
    opened.push(connectPostgres(url));
    await opened[0].transaction((sql) => sql`CREATE TABLE invoices (id TEXT)`);
    await expect(open()).rejects.toThrow(/another program.*invoices/);
  });
});
