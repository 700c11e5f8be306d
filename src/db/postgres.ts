import { Mutex, withTimeout } from 'async-mutex';
import pg from 'pg';
import { TypeORMError } from 'typeorm';
import { messageOf } from '../errors.ts';
import { type Database, type Sql, statementOf } from './database.ts';

const READERS = 9;
const CONNECT_MS = 5000;
/** For a turn to write: first among this process's transactions, then among all processes. */
const TURN_MS = 10_000;
const SILENCE_MS = 8000;
/** After these, the server is taken to be gone. The longest write publishes a catalog import. */
const READ_MS = 15_000;
const WRITE_MS = 60_000;

/** "evertill" in ASCII. Advisory locks belong to one database, so shops on one server do not wait for each other. */
const WRITE_LOCK = 0x6576657274696c6cn;

/**
 * One writer at a time, as in SQLite. The server frees the lock only after a commit is visible, and under
 * READ COMMITTED each later statement sees that commit. So transactions are serial, in the order of their commits.
 * The server also ends a transaction whose process has frozen or been cut off, which would hold up all others.
 */
export function beginAlone(waitMs: number): string {
  return `BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = ${waitMs};
    SET LOCAL idle_in_transaction_session_timeout = ${SILENCE_MS};
    SELECT pg_advisory_xact_lock(${WRITE_LOCK})`;
}

/** Keeps only the driver's message: its other fields quote rows, which hold personal data. */
class PostgresFailure extends TypeORMError {
  constructor(cause: unknown) {
    super(`PostgreSQL: ${messageOf(cause) || 'no connection'}`);
  }
}

export function connectionTo(url: string): pg.PoolConfig {
  return {
    connectionString: url,
    application_name: 'evertill',
    connectionTimeoutMillis: CONNECT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}

/** Connects on first use, and again by itself after an outage. */
export function connectPostgres(url: string): Database {
  const readers = poolOf(url, READERS, READ_MS);
  const writers = poolOf(url, 1, WRITE_MS);
  const turns = new Mutex();
  const oneAtATime = withTimeout(turns, TURN_MS, new PostgresFailure('no turn to write came in time'));

  return {
    read: tagOf((query) => readers.query(query)),
    transaction: (work) => oneAtATime.runExclusive(() => transact(writers, work)),
    close: () => turns.runExclusive(async () => void (await Promise.all([readers.end(), writers.end()]))),
  };
}

async function transact<Result>(pool: pg.Pool, work: (sql: Sql) => Promise<Result>): Promise<Result> {
  const client = await pool.connect().catch(fail);
  const inOrder = new Mutex();
  let state: 'open' | 'broken' | 'ended' = 'open';
  const send = (query: pg.QueryConfig | string): Promise<pg.QueryResult> =>
    inOrder.runExclusive(async () => {
      if (state !== 'open') throw new Error(`the transaction has ${state === 'ended' ? 'ended' : 'failed'}`);
      return client.query(query).catch((error: unknown) => {
        state = 'broken';
        throw error;
      });
    });

  let isReusable = false;
  try {
    await send(beginAlone(TURN_MS)).catch(fail);
    const result = await work(tagOf(send));
    await send('COMMIT').catch(fail);
    isReusable = true;
    return result;
  } catch (error) {
    isReusable = await send('ROLLBACK').then(Boolean, () => false);
    throw error;
  } finally {
    state = 'ended';
    // Closing the connection rolls back whatever a failed statement has left open.
    client.release(!isReusable);
  }
}

function poolOf(url: string, max: number, statementMs: number): pg.Pool {
  const pool = new pg.Pool({ ...connectionTo(url), max, query_timeout: statementMs, types: asInSqlite() });
  // The pool drops a connection that breaks, and a query on it fails. Unheard, the event would end the process.
  const ignore = (): void => undefined;
  return pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
}

function tagOf(send: (query: pg.QueryConfig) => Promise<pg.QueryResult>): Sql {
  return async <Row>(template: TemplateStringsArray, ...bound: Parameters<Sql>[1][]) => {
    const [text, parameters] = statementOf(template, bound, (value, n) => `$${n}::${typeOf(value)}`);
    const values = parameters.map((value) => (typeof value === 'string' ? escapeNul(value) : value));
    return (await send({ text, values }).catch(fail)).rows as Row[];
  };
}

/** Left to infer, the server would take a parameter's type from its neighbour, and refuse a value that is too wide. */
function typeOf(value: string | number): string {
  if (typeof value === 'string') return 'text';
  return Number.isSafeInteger(value) ? 'bigint' : 'float8';
}

/** Stores get the same values from either engine: counts and sums as numbers, and truth as 1 or 0. */
function asInSqlite(): pg.CustomTypesConfig {
  const { BOOL, INT8, NUMERIC, TEXT } = pg.types.builtins;
  const types = new pg.TypeOverrides();
  types.setTypeParser(BOOL, (text) => Number(text === 't'));
  types.setTypeParser(INT8, Number);
  types.setTypeParser(NUMERIC, Number);
  types.setTypeParser(TEXT, restoreNul);
  return types;
}

/** PostgreSQL's text cannot hold NUL. This stand-in keeps different texts different, and in the same order. */
function escapeNul(text: string): string {
  return text.replaceAll('\x01', '\x01\x02').replaceAll('\0', '\x01\x01');
}

function restoreNul(text: string): string {
  return text.replaceAll('\x01\x01', '\0').replaceAll('\x01\x02', '\x01');
}

function fail(cause: unknown): never {
  throw new PostgresFailure(cause);
}
