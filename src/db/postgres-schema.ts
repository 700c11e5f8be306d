import { DataSource } from 'typeorm';
import { messageOf, UserError } from '../errors.ts';
import type { Migration } from './database.ts';
import { migrate } from './migration.ts';
import { beginAlone, connectionTo } from './postgres.ts';

/** Long enough for another process to finish the same migration. */
const WAIT_MS = 600_000;

export function migratePostgres(url: string, migrations: Migration[]): Promise<void> {
  return connected(url, migrations, async (source) => {
    await requireUtf8(source);
    const tables = await tablesOf(source);
    // DATABASE_URL is a common name, and may have been set for something else.
    if (tables.length > 0 && !isShop(tables)) {
      throw new UserError(
        `The database that DATABASE_URL names holds another program's tables, such as "${tables[0]}". ` +
          'Give Evertill an empty one, or unset DATABASE_URL to use SQLite.',
      );
    }
    await migrate(source, beginAlone(WAIT_MS));
  });
}

export function hasPostgresSchema(url: string): Promise<boolean> {
  return connected(url, [], async (source) => isShop(await tablesOf(source)));
}

function isShop(tables: string[]): boolean {
  return ['migrations', 'closed_checkouts'].every((name) => tables.includes(name));
}

/** Apart from those of extensions, which some hosts install in every database. */
async function tablesOf(source: DataSource): Promise<string[]> {
  const rows = await source.query<{ relname: string }[]>(`
    SELECT relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relkind = 'r' AND nspname = current_schema()
      AND NOT EXISTS (SELECT 1 FROM pg_depend WHERE objid = pg_class.oid AND deptype = 'e')
    ORDER BY relname`);
  return rows.map(({ relname }) => relname);
}

async function requireUtf8(source: DataSource): Promise<void> {
  const [row] = await source.query<{ server_encoding: string }[]>('SHOW server_encoding');
  if (row?.server_encoding === 'UTF8') return;
  throw new UserError(
    `The PostgreSQL database is encoded in ${row?.server_encoding}. Create it with ENCODING 'UTF8'.`,
  );
}

async function connected<Result>(
  url: string,
  migrations: Migration[],
  work: (source: DataSource) => Promise<Result>,
): Promise<Result> {
  // No message quotes the URL, which may hold a password.
  if (!/^postgres(ql)?:\/\//.test(url))
    throw new UserError('DATABASE_URL must look like postgres://user:password@host/database.');
  const source = new DataSource({ type: 'postgres', extra: connectionTo(url), migrations });
  await source.initialize().catch((error: unknown) => {
    throw new UserError(`Cannot open the PostgreSQL database that DATABASE_URL names: ${reasonOf(error)}`);
  });
  return work(source).finally(() => source.destroy());
}

/** A host with several addresses fails with one error for each. */
function reasonOf(error: unknown): string {
  return messageOf(error instanceof AggregateError ? error.errors[0] : error);
}
