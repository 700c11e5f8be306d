import { migration } from '../migration.ts';

export const catalog = migration('Catalog1799000000001', [
  `CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)`,
  `CREATE TABLE products (
    id TEXT PRIMARY KEY,
    family_id TEXT,
    source TEXT,
    stock INTEGER,
    reserved INTEGER NOT NULL DEFAULT 0 CHECK (reserved >= 0),
    -- 1 while a stock of 0 stands for a feed's "out of stock", which the next feed may lift. Setting a count clears it.
    marked_sold_out INTEGER NOT NULL DEFAULT 0,
    document TEXT NOT NULL
  )`,
  `CREATE INDEX products_by_family ON products (family_id) WHERE family_id IS NOT NULL`,
  `CREATE TABLE staged_products (
    import_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    id TEXT NOT NULL,
    family_id TEXT,
    document TEXT NOT NULL,
    stock INTEGER,
    marked_sold_out INTEGER NOT NULL,
    replaces_stock INTEGER,
    PRIMARY KEY (import_id, position)
  )`,
]);
