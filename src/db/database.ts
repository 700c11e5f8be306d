import type { MigrationInterface, QueryRunner } from 'typeorm';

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
  /**
   * Commits all of the work, synced to disk, or none of it. Every write goes through here.
   * Transactions run one at a time across all processes, so what one has read holds until it ends.
   */
  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  /** Removes earlier versions of rows from the disk, on an engine where a client can. */
  scrub?(): Promise<void>;
  close(): Promise<void>;
}

export function tagFor(runner: QueryRunner): Sql {
  return async <Row>(text: TemplateStringsArray, ...values: Parameters<Sql>[1][]) => {
    const [query, parameters] = statementOf(text, values, () => '?');
    return (await runner.query(query, parameters, true)).records as Row[];
  };
}

/** A query's text and its parameters. Null is written out, since PostgreSQL cannot always infer a type for it. */
export function statementOf(
  text: TemplateStringsArray,
  values: Parameters<Sql>[1][],
  placeholder: (value: string | number, ordinal: number) => string,
): [string, (string | number)[]] {
  const parameters: (string | number)[] = [];
  const bind = (value: Parameters<Sql>[1]): string => {
    if (value === null || value === undefined) return 'NULL';
    if (typeof value !== 'object') return placeholder(value, parameters.push(value));
    return value.length > 0 ? value.map(bind).join(', ') : 'SELECT NULL WHERE FALSE';
  };
  return [text.reduce((built, part, index) => built + bind(values[index - 1]) + part), parameters];
}
