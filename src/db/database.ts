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
  /** Commits all of the work, synced to disk, or none of it. Every write goes through here. */
  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

export function tagFor(runner: QueryRunner): Sql {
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
