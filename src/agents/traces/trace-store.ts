import type { Sql } from '../../db/database.ts';
import { documentsOf, type Page } from '../../db/documents.ts';
import { type AuditEntry, hasEnded, type Path, type RunStatus, type Trace } from './trace.ts';

const HOUR_MS = 3_600_000;

export interface TraceFilter extends Page {
  agent?: string;
  status?: RunStatus;
  subject?: string;
}

/** Totals of ended runs. They outlive the traces. */
export interface Tally {
  agent: string;
  /** How a finished run was decided, or how another ended. */
  outcome: Path | 'failed' | 'canceled';
  runs: number;
  tokens: number;
  costMicros: number;
  latencyMs: number;
}

/** An ended trace never changes, so that a repeated write is not counted twice. */
export async function saveTrace(sql: Sql, trace: Trace): Promise<void> {
  const { id, agent, subject, status, startedAt, usage } = trace;
  const written = await sql`
    INSERT INTO agent_traces (id, agent, subject, status, started_at, document)
    VALUES (${id}, ${agent}, ${subject}, ${status}, ${startedAt}, ${JSON.stringify(trace)})
    ON CONFLICT (id) DO UPDATE SET status = excluded.status, document = excluded.document
    WHERE agent_traces.status IN ('running', 'escalated') RETURNING id`;
  if (written.length === 0 || !hasEnded(trace)) return;
  await sql`
    INSERT INTO agent_tallies (hour, agent, outcome, runs, tokens, cost_micros, latency_ms)
    VALUES (${startedAt - (startedAt % HOUR_MS)}, ${agent}, ${(status === 'done' && trace.path) || status}, 1,
            ${usage.inputTokens + usage.outputTokens}, ${usage.costMicros}, ${Math.round(trace.latencyMs)})
    ON CONFLICT (hour, agent, outcome) DO UPDATE
    SET runs = agent_tallies.runs + 1, tokens = agent_tallies.tokens + excluded.tokens,
        cost_micros = agent_tallies.cost_micros + excluded.cost_micros,
        latency_ms = agent_tallies.latency_ms + excluded.latency_ms`;
}

export async function findTrace(sql: Sql, id: string): Promise<Trace | undefined> {
  return documentsOf<Trace>(await sql`SELECT document FROM agent_traces WHERE id = ${id}`)[0];
}

/** Newest first. */
export async function listTraces(sql: Sql, filter: TraceFilter): Promise<Trace[]> {
  const { agent, status, subject, after, limit } = filter;
  const [last] = await sql<{ at: number }>`SELECT started_at AS at FROM agent_traces WHERE id = ${after}`;
  if (after && !last) return [];
  return documentsOf(
    await sql`
      SELECT document FROM agent_traces
      WHERE (started_at, id) < (${last?.at ?? Number.MAX_SAFE_INTEGER}, ${after})
        AND agent = COALESCE(${agent}, agent) AND status = COALESCE(${status}, status)
        AND COALESCE(subject, '') = COALESCE(${subject}, subject, '')
      ORDER BY started_at DESC, id DESC LIMIT ${limit}`,
  );
}

/** From the start of the hour that holds `since`. */
export function sumTallies(sql: Sql, since: number): Promise<Tally[]> {
  return sql<Tally>`
    SELECT agent, outcome, CAST(SUM(runs) AS BIGINT) AS runs, CAST(SUM(tokens) AS BIGINT) AS tokens,
           CAST(SUM(cost_micros) AS BIGINT) AS "costMicros", CAST(SUM(latency_ms) AS BIGINT) AS "latencyMs"
    FROM agent_tallies WHERE hour > ${since - HOUR_MS} GROUP BY agent, outcome ORDER BY agent, outcome`;
}

export async function insertAuditEntry(sql: Sql, entry: AuditEntry): Promise<void> {
  await sql`INSERT INTO tool_calls (id, document) VALUES (${entry.id}, ${JSON.stringify(entry)})`;
}

/** Newest first, since an entry's id starts with its time. */
export async function listAuditEntries(sql: Sql, { after, limit }: Page): Promise<AuditEntry[]> {
  return documentsOf(
    await sql`SELECT document FROM tool_calls WHERE ${after} = '' OR id < ${after} ORDER BY id DESC LIMIT ${limit}`,
  );
}

/** Keeps the newest of each, and every run that has not ended. */
export async function pruneTraces(sql: Sql, keep: number): Promise<void> {
  await sql`
    DELETE FROM agent_traces WHERE status NOT IN ('running', 'escalated')
      AND started_at < (SELECT started_at FROM agent_traces ORDER BY started_at DESC LIMIT 1 OFFSET ${keep - 1})`;
  await sql`DELETE FROM tool_calls WHERE id < (SELECT id FROM tool_calls ORDER BY id DESC LIMIT 1 OFFSET ${keep - 1})`;
}
