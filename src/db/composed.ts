import type { Sql } from './database.ts';

/** Runs a statement whose table and column names come from a list in the code. Each `?` binds a value. */
export function composed<Row = never>(
  sql: Sql,
  text: string,
  ...values: Parameters<Sql>[1][]
): Promise<Row[]> {
  const parts = text.split('?');
  return sql<Row>(Object.assign(parts, { raw: parts }), ...values);
}

/** An `AND` for each column that has a value, with those values. One that allowed for none could use no index. */
export function filtersOn(columns: Record<string, string | undefined>): [text: string, values: string[]] {
  const given = Object.entries(columns).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return [given.map(([column]) => `AND ${column} = ?`).join(' '), given.map(([, value]) => value)];
}
