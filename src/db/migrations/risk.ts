import { migration } from '../migration.ts';

export const risk = migration('Risk1799000000081', [
  `CREATE TABLE risk_policies (
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (name, version)
  )`,
  `CREATE TABLE risk_controls (name TEXT PRIMARY KEY, document TEXT NOT NULL)`,
  `CREATE TABLE risk_decisions (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    checkout_id TEXT,
    stage TEXT NOT NULL,
    action TEXT NOT NULL,
    document TEXT NOT NULL
  )`,
  `CREATE INDEX risk_decisions_by_checkout ON risk_decisions (checkout_id)`,
  `CREATE INDEX risk_decisions_by_action ON risk_decisions (action, position)`,
  `CREATE INDEX risk_decisions_by_stage ON risk_decisions (stage, action)`,
  `CREATE TABLE risk_marks (
    subject TEXT NOT NULL,
    kind TEXT NOT NULL,
    mark TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (subject, kind, mark)
  )`,
  `CREATE INDEX risk_marks_by_expiry ON risk_marks (expires_at)`,
  `CREATE TABLE risk_events (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    checkout_id TEXT,
    type TEXT NOT NULL,
    document TEXT NOT NULL
  )`,
  `CREATE INDEX risk_events_by_checkout ON risk_events (checkout_id)`,
  `CREATE INDEX risk_events_by_type ON risk_events (type, position)`,
  `CREATE TABLE customers (
    buyer TEXT PRIMARY KEY,
    orders INTEGER NOT NULL DEFAULT 0,
    spent BIGINT NOT NULL DEFAULT 0,
    ordered_at BIGINT NOT NULL DEFAULT 0,
    consents INTEGER,
    profile TEXT,
    profile_until BIGINT NOT NULL DEFAULT 0
  )`,
  `CREATE TABLE recoveries (
    id TEXT PRIMARY KEY,
    buyer TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    resumed_checkout_id TEXT,
    document TEXT NOT NULL
  )`,
  `CREATE INDEX recoveries_by_buyer ON recoveries (buyer, created_at)`,
  `CREATE INDEX recoveries_by_time ON recoveries (created_at, status, resumed_checkout_id)`,
]);
