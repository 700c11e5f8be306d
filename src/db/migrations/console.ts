import { migration } from '../migration.ts';

export const webConsole = migration('Console1799000000101', [
  `CREATE TABLE console_sessions (hash TEXT PRIMARY KEY, key_hash TEXT NOT NULL, expires_at BIGINT NOT NULL)`,

  `CREATE TABLE checkout_listings (
    id TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    status TEXT NOT NULL,
    is_closed INTEGER NOT NULL,
    revision INTEGER NOT NULL DEFAULT 1,
    agent_id TEXT NOT NULL,
    protocol TEXT NOT NULL,
    version TEXT NOT NULL,
    total BIGINT NOT NULL,
    decline TEXT,
    order_id TEXT,
    buyer TEXT
  )`,
  `CREATE INDEX checkout_listings_by_time ON checkout_listings (created_at, id)`,
  `CREATE INDEX checkout_listings_by_protocol ON checkout_listings (protocol, created_at, id, status, agent_id)`,
  `CREATE INDEX checkout_listings_by_agent ON checkout_listings (agent_id, created_at, id, status, protocol)`,
  `CREATE INDEX checkout_listings_by_status ON checkout_listings (status, created_at, id, agent_id, protocol)`,
  `CREATE INDEX checkout_listings_by_buyer ON checkout_listings (buyer) WHERE buyer IS NOT NULL`,
  `CREATE INDEX checkout_listings_abandoned ON checkout_listings (status, updated_at)
    WHERE status IN ('canceled', 'expired')`,

  `CREATE TABLE sales_tallies (
    span BIGINT NOT NULL,
    starts_at BIGINT NOT NULL,
    agent_id TEXT NOT NULL,
    protocol TEXT NOT NULL,
    checkouts BIGINT NOT NULL,
    orders BIGINT NOT NULL,
    ordered BIGINT NOT NULL,
    revenue BIGINT NOT NULL,
    promotions BIGINT NOT NULL,
    discounts BIGINT NOT NULL,
    PRIMARY KEY (span, starts_at, agent_id, protocol)
  )`,
  `CREATE TABLE declines (attempt TEXT PRIMARY KEY, declined_at BIGINT NOT NULL, cause TEXT NOT NULL)`,
  `CREATE INDEX declines_by_time ON declines (declined_at, cause)`,
  `CREATE INDEX products_running_low ON products (stock, id) WHERE stock <= 30`,

  `CREATE TABLE exchanges (id TEXT PRIMARY KEY, checkout_id TEXT, document TEXT NOT NULL)`,
  `CREATE INDEX exchanges_by_checkout ON exchanges (checkout_id, id)`,
]);
