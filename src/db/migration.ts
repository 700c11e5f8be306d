import { type DataSource, MigrationExecutor, type MigrationInterface, type QueryRunner } from 'typeorm';
import { messageOf, UserError } from '../errors.ts';
import type { Migration } from './database.ts';

/** A forward-only migration. TypeORM orders migrations by the millisecond timestamp that ends the name. */
export function migration(name: string, statements: string[]): Migration {
  return class implements MigrationInterface {
    name = name;

    async up(runner: QueryRunner): Promise<void> {
      const isPostgres = runner.dataSource.options.type === 'postgres';
      for (const statement of statements) await runner.query(isPostgres ? forPostgres(statement) : statement);
    }

    down(): Promise<void> {
      return Promise.reject(new Error('Migrations only go forward: restore a backup instead'));
    }
  };
}

/** Gives columns the meaning that they have in SQLite: numbers of 64 bits, and text that sorts by its bytes. */
function forPostgres(statement: string): string {
  return statement
    .replaceAll(/\bINTEGER\b/g, 'BIGINT')
    .replaceAll(/\bREAL\b/g, 'DOUBLE PRECISION')
    .replaceAll(/(?<! AS) TEXT\b/g, ' TEXT COLLATE "C"');
}

/**
 * Applies all pending migrations or none. `begin` opens a transaction that shuts out other writers,
 * so that of two processes that start together, the second finds the work done.
 */
export async function migrate(source: DataSource, begin: string): Promise<void> {
  const runner = source.createQueryRunner();
  const executor = Object.assign(new MigrationExecutor(source, runner), { transaction: 'none' });
  try {
    if (await isUpToDate(source, executor)) return;
    await runner.query(begin);
    if (!(await isUpToDate(source, executor))) await executor.executePendingMigrations();
    await runner.query('COMMIT');
  } catch (error) {
    await runner.query('ROLLBACK').catch(() => undefined);
    if (error instanceof UserError) throw error;
    throw new UserError(`The database could not be migrated, and is as it was: ${messageOf(error)}`);
  } finally {
    await runner.release();
  }
}

async function isUpToDate({ migrations }: DataSource, executor: MigrationExecutor): Promise<boolean> {
  const applied = await executor.getExecutedMigrations();
  refuseNewer(applied, migrations);
  return applied.length === migrations.length;
}

export function refuseNewer(applied: { name: string }[], known: MigrationInterface[]): void {
  const unknown = applied.find(({ name }) => !known.some((each) => each.name === name));
  if (unknown) {
    throw new UserError(
      `The database is newer than this Evertill, which does not know its migration ${unknown.name}. ` +
        'Upgrade Evertill, or restore a backup from before that migration.',
    );
  }
}
