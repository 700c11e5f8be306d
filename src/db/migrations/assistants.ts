import { migration } from '../migration.ts';

export const assistants = migration('Assistants1799000000152', [
  `CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL,
    customer_id TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    document TEXT NOT NULL
  )`,
  `CREATE INDEX conversations_by_owner ON conversations (owner_id, created_at, id)`,
  `CREATE INDEX conversations_by_expiry ON conversations (expires_at)`,
  `CREATE TABLE turns (
    id TEXT PRIMARY KEY,
    conversation_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    owner_id TEXT NOT NULL,
    customer_id TEXT,
    status TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    draft TEXT NOT NULL DEFAULT '',
    document TEXT NOT NULL,
    UNIQUE (conversation_id, position)
  )`,
  `CREATE INDEX turns_by_expiry ON turns (expires_at)`,
  `CREATE INDEX turns_running ON turns (owner_id, created_at) WHERE status = 'running'`,
]);
