import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Checkout } from '../checkout/checkout.ts';
import { composed } from '../db/composed.ts';
import type { Database, Sql, SqlValue } from '../db/database.ts';
import type { Subject } from './subject.ts';
import { CHECKOUTS, PERSONAL_TABLES, type PersonalTable, type Row } from './tables.ts';

/** Small enough that no sale waits long for a read or a write. */
const ROWS_READ_AT_ONCE = 500;
const ROWS_ERASED_AT_ONCE = 100;

export interface Finding {
  table: PersonalTable;
  row: Row;
  /** False for a row that only mentions the buyer. */
  isLinked: boolean;
}

type Condition = [text: string, value: SqlValue | SqlValue[]];

/** Reads every table that can hold buyers' data. The findings are in the order in which to erase them. */
export async function findRows(
  sql: Sql,
  subject: Subject,
): Promise<{ checkouts: Checkout[]; findings: Finding[] }> {
  const closed = (await search(sql, CHECKOUTS, subject, [])).map((finding) => {
    const checkout = JSON.parse(String(finding.row.document)) as Checkout;
    return { ...finding, checkout, isLinked: subject.owns(checkout) };
  });
  const checkouts = closed.filter(({ isLinked }) => isLinked).map(({ checkout }) => checkout);
  const checkoutIds = checkouts.map(({ id }) => id);
  const findings: Finding[][] = [];
  for (const table of PERSONAL_TABLES) findings.push(await search(sql, table, subject, checkoutIds));
  return { checkouts, findings: [...findings.flat(), ...closed] };
}

export async function eraseRows(database: Database, subject: Subject, findings: Finding[]): Promise<void> {
  for (let from = 0; from < findings.length; from += ROWS_ERASED_AT_ONCE) {
    await database.transaction(async (sql) => {
      for (const finding of findings.slice(from, from + ROWS_ERASED_AT_ONCE))
        await eraseRow(sql, subject, finding);
    });
  }
}

async function search(
  sql: Sql,
  table: PersonalTable,
  subject: Subject,
  checkoutIds: string[],
): Promise<Finding[]> {
  const {
    name,
    key: [key],
    links = {},
  } = table;
  const linking = [
    ...linkedBy(links.checkout, checkoutIds),
    ...linkedBy(links.digest, [subject.digest]),
    ...linkedBy(links.customer, [subject.customerId]),
    // Many shops use the address as the customer's id.
    ...linkedBy(
      links.customer?.map((column) => `LOWER(${column})`),
      [subject.email],
    ),
  ];
  const clues = table.hasDocument ? subject.clues : [];
  const conditions = [...linking, ...clues.map((clue): Condition => ['LOWER(document) LIKE ?', like(clue)])];
  if (conditions.length === 0) return [];

  const anyOf = (some: Condition[]): string => some.map(([text]) => text).join(' OR ') || '1 = 0';
  const valuesOf = (some: Condition[]): Condition[1][] => some.map(([, value]) => value);
  const findings: Finding[] = [];
  for await (const [from, until] of slicesOf(sql, name, key)) {
    const rows = await composed<Row>(
      sql,
      `SELECT *, CASE WHEN ${anyOf(linking)} THEN 1 ELSE 0 END AS is_linked FROM ${name}
       WHERE ${key} >= ? AND ${key} <= ? AND (${anyOf(conditions)})`,
      ...[...valuesOf(linking), from, until, ...valuesOf(conditions)],
    );
    for (const { is_linked, ...row } of rows) {
      const document = String(row.document);
      // Unlike the address, its digest appears only in records about the buyer.
      const isLinked = is_linked === 1 || (!!subject.digest && document.includes(subject.digest));
      if (isLinked || subject.isMentionedIn(document)) findings.push({ table, row, isLinked });
    }
  }
  return findings;
}

function linkedBy(columns: string[] | undefined, values: (string | undefined)[]): Condition[] {
  const known = values.filter((value) => value !== undefined);
  return columns && known.length > 0 ? columns.map((column) => [`${column} IN (?)`, known]) : [];
}

/** Ranges of a column's values, both ends included, that cover the table. */
async function* slicesOf(sql: Sql, table: string, key: string): AsyncIterable<[SqlValue, SqlValue]> {
  const valueOf = async (text: string, ...values: SqlValue[]): Promise<SqlValue> =>
    (await composed<{ value: SqlValue }>(sql, text, ...values))[0]?.value ?? null;
  let from = await valueOf(`SELECT MIN(${key}) AS value FROM ${table}`);
  while (from !== null) {
    const slice = `SELECT ${key} FROM ${table} WHERE ${key} >= ? ORDER BY ${key} LIMIT ${ROWS_READ_AT_ONCE}`;
    const until = await valueOf(`SELECT MAX(${key}) AS value FROM (${slice}) AS slice`, from);
    yield [from, until];
    // SQLite answers without giving the event loop a turn.
    await nextTurn();
    from = await valueOf(`SELECT MIN(${key}) AS value FROM ${table} WHERE ${key} > ?`, until);
  }
}

/** Finds too much and never too little: both engines lower only ASCII letters. */
function like(clue: string): string {
  return `%${clue.replace(/[^\w@.":-]/g, '%').toLowerCase()}%`;
}

/** Reads the row again, since it may have changed since it was found. */
async function eraseRow(sql: Sql, subject: Subject, { table, row: found, isLinked }: Finding): Promise<void> {
  const where = table.key.map((column) => `${column} = ?`).join(' AND ');
  const key = table.key.map((column) => found[column]);
  if (!table.keep) return void (await composed(sql, `DELETE FROM ${table.name} WHERE ${where}`, ...key));

  const [row] = await composed<Row>(sql, `SELECT * FROM ${table.name} WHERE ${where}`, ...key);
  if (!row) return;
  const changes = table.keep(row, subject, isLinked);
  if (table.hasDocument) changes.document = subject.struckFrom(String(changes.document ?? row.document));
  const columns = Object.keys(changes).map((column) => `${column} = ?`);
  const update = `UPDATE ${table.name} SET ${columns.join(', ')} WHERE ${where}`;
  await composed(sql, update, ...Object.values(changes), ...key);
}
