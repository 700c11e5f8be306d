import { migration } from '../migration.ts';

export const merchant = migration('Merchant1799000000151', [
  `CREATE TABLE staged_changes (id TEXT PRIMARY KEY, status TEXT NOT NULL, staged_at BIGINT NOT NULL, document TEXT NOT NULL)`,
  `CREATE INDEX staged_changes_by_status ON staged_changes (status, staged_at, id)`,
  `CREATE TABLE campaigns (name TEXT PRIMARY KEY, changed_at BIGINT NOT NULL, document TEXT NOT NULL)`,

  // Null while a use is only reserved.
  `ALTER TABLE discount_uses ADD COLUMN sold_at BIGINT`,
  `ALTER TABLE discount_uses ADD COLUMN order_total BIGINT`,
  `CREATE INDEX discount_uses_sold ON discount_uses (code, sold_at, order_total)`,
]);
