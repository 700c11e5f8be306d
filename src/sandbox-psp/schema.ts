import { migration } from '../db/migration.ts';

export const sandboxSchema = migration('SandboxPsp1799000000000', [
  `CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)`,
  `CREATE TABLE vault_tokens (id TEXT PRIMARY KEY, document TEXT NOT NULL)`,
  `CREATE TABLE card_pages (id TEXT PRIMARY KEY, document TEXT NOT NULL)`,
  `CREATE TABLE payment_intents (
    id TEXT PRIMARY KEY,
    checkout_session_id TEXT NOT NULL,
    challenge_id TEXT,
    created_at BIGINT NOT NULL,
    document TEXT NOT NULL
  )`,
  `CREATE INDEX intents_by_checkout ON payment_intents (checkout_session_id)`,
  `CREATE INDEX intents_by_age ON payment_intents (created_at, id)`,
  `CREATE UNIQUE INDEX intents_by_challenge ON payment_intents (challenge_id) WHERE challenge_id IS NOT NULL`,
  `CREATE TABLE answers (
    path TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (path, idempotency_key)
  )`,
  `CREATE TABLE unsent_events (
    id TEXT PRIMARY KEY,
    payment_intent_id TEXT NOT NULL,
    failures INTEGER NOT NULL,
    due_at BIGINT NOT NULL
  )`,
]);
