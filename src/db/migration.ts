import type { MigrationInterface, QueryRunner } from 'typeorm';
import type { Migration } from './database.ts';

/** A forward-only migration. TypeORM orders migrations by the millisecond timestamp that ends the name. */
export function migration(name: string, statements: string[]): Migration {
  return class implements MigrationInterface {
    name = name;

    async up(runner: QueryRunner): Promise<void> {
      for (const statement of statements) await runner.query(statement);
    }

    down(): Promise<void> {
      return Promise.reject(new Error('Migrations only go forward: restore a backup instead'));
    }
  };
}
