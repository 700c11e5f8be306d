import { migration } from '../migration.ts';

export const agents = migration('Agents1799000000070', [
  `CREATE TABLE agent_traces (
    id TEXT PRIMARY KEY,
    agent TEXT NOT NULL,
    subject TEXT,
    status TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    document TEXT NOT NULL
  )`,
  `CREATE INDEX agent_traces_by_time ON agent_traces (started_at, id)`,
  `CREATE TABLE agent_tallies (
    hour BIGINT NOT NULL,
    agent TEXT NOT NULL,
    outcome TEXT NOT NULL,
    runs INTEGER NOT NULL,
    tokens BIGINT NOT NULL,
    cost_micros BIGINT NOT NULL,
    latency_ms BIGINT NOT NULL,
    PRIMARY KEY (hour, agent, outcome)
  )`,
  `CREATE TABLE tool_calls (id TEXT PRIMARY KEY, document TEXT NOT NULL)`,
  `CREATE TABLE agent_memories (
    run_id TEXT PRIMARY KEY,
    agent TEXT NOT NULL,
    topic TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    document TEXT NOT NULL
  )`,
  `CREATE INDEX agent_memories_by_topic ON agent_memories (agent, topic, created_at)`,
  `CREATE INDEX agent_memories_by_time ON agent_memories (created_at)`,
]);
