import { migration } from '../migration.ts';

export const discovery = migration('Discovery1799000000047', [
  `CREATE INDEX products_sold_out ON products (id) WHERE stock <= 0`,

  `CREATE TABLE past_orders (id TEXT PRIMARY KEY, placed_at BIGINT NOT NULL, customer_id TEXT, product_ids TEXT NOT NULL)`,
  `CREATE INDEX past_orders_by_time ON past_orders (placed_at, id)`,

  `CREATE TABLE impressions (
    occasion_id TEXT NOT NULL,
    listing_id TEXT NOT NULL,
    product_id TEXT NOT NULL,
    checkout_id TEXT,
    caller TEXT NOT NULL,
    shown_at BIGINT NOT NULL,
    clicked INTEGER NOT NULL DEFAULT 0,
    revenue BIGINT,
    PRIMARY KEY (occasion_id, listing_id)
  )`,
  `CREATE INDEX impressions_by_time ON impressions (shown_at)`,
  `CREATE INDEX impressions_by_checkout ON impressions (checkout_id)`,
  `CREATE INDEX impressions_clicked ON impressions (shown_at) WHERE clicked = 1`,
  `CREATE INDEX impressions_bought ON impressions (shown_at, revenue) WHERE revenue IS NOT NULL`,

  `CREATE TABLE embeddings (listing_id TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, vector TEXT NOT NULL)`,
]);
