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
