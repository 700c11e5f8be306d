import { Mutex } from 'async-mutex';
import type BetterSqlite3 from 'better-sqlite3';
import { ConstantBackoff, handleWhen, retry } from 'cockatiel';
import { DataSource } from 'typeorm';
import { messageOf, UserError } from '../errors.ts';
import { type Database, type Migration, tagFor } from './database.ts';
import { migrate } from './migration.ts';

const LOCK_WAIT_MS = 5000;

// SQLite waits for other processes by itself, except when it turns a new file over to the write-ahead log.
const whileLocked = retry(
  handleWhen((error) => (error as NodeJS.ErrnoException).code === 'SQLITE_BUSY'),
  { backoff: new ConstantBackoff(50) },
);

export async function openSqlite(file: string, migrations: Migration[]): Promise<Database> {
  const writer = await connect(file, migrations);
  await migrate(writer, 'BEGIN IMMEDIATE');
  // TypeORM gives SQLite one connection, on which a read would see another request's open transaction.
  const reader = await connect(file, []);
  const writes = writer.createQueryRunner();
  const write = tagFor(writes);
  const oneAtATime = new Mutex();

  return {
    read: tagFor(reader.createQueryRunner()),
    transaction: (work) =>
      oneAtATime.runExclusive(async () => {
        // IMMEDIATE waits for other processes' writes; a deferred transaction would fail on its first write.
        await writes.query('BEGIN IMMEDIATE');
        try {
          const result = await work(write);
          await writes.query('COMMIT');
          return result;
        } catch (error) {
          // After some errors, such as a full disk, SQLite has already rolled back.
          await writes.query('ROLLBACK').catch(() => undefined);
          throw error;
        }
      }),
    scrub: () =>
      oneAtATime.runExclusive(async () =>
        requireEmptied(await writes.query('PRAGMA wal_checkpoint(TRUNCATE)')),
      ),
    close: () =>
      oneAtATime.runExclusive(async () => {
        await reader.destroy();
        await writer.destroy();
      }),
  };
}

/** Takes the answer of a checkpoint, which leaves the write-ahead log as it is while another process reads. */
export function requireEmptied(answer: unknown): void {
  if ((answer as [{ busy: number }])[0].busy)
    throw new Error("A reader keeps SQLite's write-ahead log in use");
}

function connect(file: string, migrations: Migration[]): Promise<DataSource> {
  return new DataSource({
    type: 'better-sqlite3',
    database: file,
    timeout: LOCK_WAIT_MS,
    prepareDatabase: async (sqlite: BetterSqlite3.Database) => {
      await whileLocked.execute(() => sqlite.pragma('journal_mode = WAL'), AbortSignal.timeout(LOCK_WAIT_MS));
      sqlite.pragma('synchronous = FULL');
      // Otherwise an erased buyer would stay in the file's free space.
      sqlite.pragma('secure_delete = ON');
    },
    migrations,
  })
    .initialize()
    .catch((error: unknown) => {
      throw new UserError(`Cannot open ${file}: ${messageOf(error)}`);
    });
}
