import { migration } from '../migration.ts';

export const operations = migration('Operations1799000000061', [
  `CREATE TABLE operators (id TEXT PRIMARY KEY, document TEXT NOT NULL)`,
  `CREATE TABLE audit_log (
    position BIGINT PRIMARY KEY,
    operator_id TEXT NOT NULL,
    target TEXT NOT NULL,
    document TEXT NOT NULL
  )`,
  `CREATE INDEX audit_log_by_operator ON audit_log (operator_id, position)`,
  `CREATE INDEX audit_log_by_target ON audit_log (target, position)`,

  `CREATE TABLE pauses (id TEXT PRIMARY KEY, document TEXT NOT NULL)`,
  `CREATE VIEW catalog_rows AS
    SELECT id, family_id, stock, reserved, document,
      EXISTS (SELECT 1 FROM pauses WHERE pauses.id = 'product:' || products.id)
        OR EXISTS (SELECT 1 FROM pauses WHERE pauses.id = 'product:' || products.family_id) AS paused
    FROM products`,

  `ALTER TABLE products ADD COLUMN counted_at BIGINT NOT NULL DEFAULT 0`,
  `CREATE TABLE inventory_updates (request_key TEXT PRIMARY KEY, expires_at BIGINT NOT NULL, document TEXT NOT NULL)`,
  `CREATE INDEX inventory_updates_by_expiry ON inventory_updates (expires_at)`,

  `CREATE TABLE order_feed (
    position INTEGER PRIMARY KEY,
    checkout_id TEXT NOT NULL,
    is_first INTEGER NOT NULL,
    changed_at BIGINT NOT NULL,
    document TEXT NOT NULL
  )`,
  `CREATE INDEX order_feed_by_time ON order_feed (changed_at, position)`,
]);
