import { migration } from '../migration.ts';

export const loyalty = migration('Loyalty1799000000094', [
  `CREATE TABLE loyalty_entries (
     order_id TEXT NOT NULL, revision INTEGER NOT NULL, customer_id TEXT NOT NULL,
     points BIGINT NOT NULL, created_at BIGINT NOT NULL, PRIMARY KEY (order_id, revision))`,
  `CREATE INDEX loyalty_entries_by_customer ON loyalty_entries (customer_id, created_at)`,
]);
