import { migration } from '../migration.ts';

export const personalData = migration('PersonalData1799000000111', [
  `CREATE TABLE erasures (id TEXT PRIMARY KEY, done_at BIGINT, document TEXT NOT NULL)`,
  `CREATE INDEX closed_checkouts_abandoned ON closed_checkouts (closed_at) WHERE status <> 'completed'`,
  `CREATE INDEX provider_events_by_time ON provider_events (received_at)`,
]);
