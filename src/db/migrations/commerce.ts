import { migration } from '../migration.ts';

export const commerce = migration('Commerce1799000000002', [
  `CREATE TABLE agents (id TEXT PRIMARY KEY, document TEXT NOT NULL)`,
  `CREATE TABLE api_keys (hash TEXT PRIMARY KEY, holder_id TEXT NOT NULL, expires_at BIGINT)`,

  `CREATE TABLE reservations (
    checkout_id TEXT NOT NULL,
    product_id TEXT NOT NULL,
    quantity INTEGER NOT NULL,
    PRIMARY KEY (checkout_id, product_id)
  )`,
  `CREATE TABLE discount_uses (checkout_id TEXT NOT NULL, code TEXT NOT NULL, PRIMARY KEY (checkout_id, code))`,
  `CREATE INDEX discount_uses_by_code ON discount_uses (code)`,

  `CREATE TABLE closed_checkouts (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    closed_at BIGINT NOT NULL,
    document TEXT NOT NULL
  )`,
  `CREATE TABLE orders (
    id TEXT PRIMARY KEY,
    checkout_id TEXT NOT NULL UNIQUE REFERENCES closed_checkouts (id),
    payment_id TEXT NOT NULL UNIQUE,
    status TEXT NOT NULL,
    agent_id TEXT NOT NULL,
    protocol TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    document TEXT NOT NULL
  )`,
  `CREATE INDEX orders_by_time ON orders (created_at, id)`,
  // Each also holds what else lists filter on, so that a rare combination is found without reading a row.
  // Of two that fit, SQLite takes the later, so the most telling comes last.
  `CREATE INDEX orders_by_protocol ON orders (protocol, created_at, id, status, agent_id)`,
  `CREATE INDEX orders_by_agent ON orders (agent_id, created_at, id, status, protocol)`,
  `CREATE INDEX orders_by_status ON orders (status, created_at, id, agent_id, protocol)`,
  `CREATE TABLE order_changes (
    checkout_id TEXT NOT NULL,
    request_key TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (checkout_id, request_key)
  )`,

  `CREATE TABLE payment_tasks (id TEXT PRIMARY KEY, checkout_id TEXT NOT NULL, status TEXT NOT NULL, document TEXT NOT NULL)`,
  `CREATE INDEX payment_tasks_by_checkout ON payment_tasks (checkout_id)`,
  `CREATE INDEX payment_tasks_open ON payment_tasks (id) WHERE status IN ('stuck', 'failed')`,
  `CREATE TABLE unknown_payments (
    checkout_id TEXT PRIMARY KEY,
    since BIGINT NOT NULL,
    attempts INTEGER NOT NULL,
    error TEXT NOT NULL
  )`,
  `CREATE TABLE provider_events (id TEXT PRIMARY KEY, received_at BIGINT NOT NULL)`,

  `CREATE TABLE notices (id TEXT PRIMARY KEY, checkout_id TEXT NOT NULL, status TEXT NOT NULL, document TEXT NOT NULL)`,
  `CREATE INDEX notices_by_checkout ON notices (checkout_id)`,
  `CREATE INDEX notices_undelivered ON notices (status, id) WHERE status <> 'delivered'`,
]);
