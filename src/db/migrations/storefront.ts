import { migration } from '../migration.ts';

export const storefront = migration('Storefront1799000000091', [
  `CREATE TABLE shopping_sessions (id TEXT PRIMARY KEY, expires_at BIGINT NOT NULL, document TEXT NOT NULL)`,
  `CREATE INDEX shopping_sessions_by_expiry ON shopping_sessions (expires_at)`,

  `ALTER TABLE closed_checkouts ADD COLUMN customer_id TEXT`,
  `CREATE INDEX closed_checkouts_by_customer ON closed_checkouts (customer_id, closed_at) WHERE customer_id IS NOT NULL`,
]);
