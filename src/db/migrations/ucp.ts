import { migration } from '../migration.ts';

export const ucp = migration('Ucp1799000000044', [
  `ALTER TABLE agents ADD COLUMN profile_url TEXT`,
  `CREATE INDEX agents_by_profile ON agents (profile_url)`,

  `CREATE TABLE used_signatures (id TEXT PRIMARY KEY, request TEXT NOT NULL, expires_at BIGINT NOT NULL)`,
  `CREATE INDEX used_signatures_by_expiry ON used_signatures (expires_at)`,

  `CREATE TABLE conversation_checkouts (
    conversation TEXT NOT NULL,
    message_key TEXT NOT NULL,
    checkout_id TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (conversation, message_key)
  )`,
  `CREATE INDEX conversation_checkouts_by_expiry ON conversation_checkouts (expires_at)`,
]);
