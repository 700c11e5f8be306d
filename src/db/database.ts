import { Mutex } from 'async-mutex';
import type BetterSqlite3 from 'better-sqlite3';
import { DataSource, type MigrationInterface, type QueryRunner } from 'typeorm';

export type SqlValue = string | number | null;

/** A template tag whose values are always bound as parameters. An array binds as a list, for `IN (...)`. */
export type Sql = <Row = never>(
  text: TemplateStringsArray,
  ...values: (SqlValue | undefined | readonly SqlValue[])[]
) => Promise<Row[]>;

export type Migration = new () => MigrationInterface;

export interface Database {
  /** Reads committed data. */
  read: Sql;
  /** Commits all of the work, synced to disk, or none of it. Every write goes through here. */
  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

export async function openDatabase(file: string, migrations: Migration[]): Promise<Database> {
  const writer = await connect(file, migrations);
  await writer.runMigrations({ transaction: 'all' });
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
    close: () =>
      oneAtATime.runExclusive(async () => {
        await reader.destroy();
        await writer.destroy();
      }),
  };
}

function connect(file: string, migrations: Migration[]): Promise<DataSource> {
  return new DataSource({
    type: 'better-sqlite3',
    database: file,
    enableWAL: true,
    prepareDatabase: (sqlite: BetterSqlite3.Database) => void sqlite.pragma('synchronous = FULL'),
    migrations,
  }).initialize();
}

function tagFor(runner: QueryRunner): Sql {
  return async <Row>(text: TemplateStringsArray, ...values: Parameters<Sql>[1][]) => {
    const parameters: SqlValue[] = [];
    const bind = (value: SqlValue | undefined): string =>
      runner.dataSource.driver.createParameter('', parameters.push(value ?? null) - 1);
    const query = text.reduce((built, part, index) => {
      const value = values[index - 1];
      return built + (typeof value === 'object' && value ? value.map(bind).join(', ') : bind(value)) + part;
    });
    return (await runner.query(query, parameters, true)).records as Row[];
  };
}
