import { migration } from '../migration.ts';

export const carts = migration('Carts1799000000031', [
  `CREATE TABLE carts (id TEXT PRIMARY KEY, expires_at BIGINT NOT NULL, document TEXT NOT NULL)`,
  `CREATE INDEX carts_by_expiry ON carts (expires_at)`,
  `CREATE TABLE cart_writes (request_key TEXT PRIMARY KEY, expires_at BIGINT NOT NULL, document TEXT NOT NULL)`,
  `CREATE INDEX cart_writes_by_expiry ON cart_writes (expires_at)`,
]);
