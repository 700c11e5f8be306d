import { migration } from '../migration.ts';

export const feeds = migration('Feeds1799000000053', [
  `CREATE TABLE feed_pushes (agent_id TEXT PRIMARY KEY, document TEXT NOT NULL)`,
  // What each agent's feed was last sent. A push compares the catalog with it.
  `CREATE TABLE feed_entries (
    agent_id TEXT NOT NULL,
    product_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    variants TEXT NOT NULL,
    refusal TEXT,
    PRIMARY KEY (agent_id, product_id)
  )`,
]);
