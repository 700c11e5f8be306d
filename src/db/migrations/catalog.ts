import { migration } from '../migration.ts';

export const catalog = migration('Catalog1799000000001', [
  `CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)`,
  `CREATE TABLE products (
    id TEXT PRIMARY KEY,
    family_id TEXT,
    source TEXT,
    stock INTEGER,
    reserved INTEGER NOT NULL DEFAULT 0 CHECK (reserved >= 0),
    document TEXT NOT NULL
  )`,
  `CREATE INDEX products_by_family ON products (family_id) WHERE family_id IS NOT NULL`,
]);
