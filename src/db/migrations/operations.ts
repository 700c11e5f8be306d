import { migration } from '../migration.ts';

export const operations = migration('Operations1799000000061', [
  `CREATE TABLE operators (id TEXT PRIMARY KEY, document TEXT NOT NULL)`,
  `CREATE TABLE audit_log (
    position BIGINT PRIMARY KEY,
    operator_id TEXT NOT NULL,
    target TEXT NOT NULL,
    document TEXT NOT NULL
  )`,
]);
