import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { composed } from '../db/composed.ts';
import type { Database, SqlValue } from '../db/database.ts';
import type { Retention } from './settings.ts';

const ROWS_AT_ONCE = 100;
/** Leaves the turn to write to sales between batches. */
const PAUSE_MS = 20;
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

type Rule = [table: string, key: string, isOver: string, cutoff: SqlValue];

/** Tables whose rows say when they end, with their keys. Writes sweep them too, but a quiet shop has none. */
export const EXPIRING = {
  carts: 'id',
  cart_writes: 'request_key',
  console_sessions: 'hash',
  conversation_checkouts: 'conversation, message_key',
  conversations: 'id',
  inventory_updates: 'request_key',
  risk_marks: 'subject, kind, mark',
  shopping_sessions: 'id',
  turns: 'id',
  used_signatures: 'id',
};

function rulesAt(now: number, { abandonedCheckouts, traces, eventKeys }: Retention): Rule[] {
  const isSettled = `NOT EXISTS (SELECT 1 FROM payment_tasks
    WHERE checkout_id = closed_checkouts.id AND payment_tasks.status NOT IN ('done', 'resolved'))`;
  return [
    ...Object.entries(EXPIRING).map(([table, key]): Rule => [table, key, 'expires_at <= ?', now]),
    [
      'closed_checkouts',
      'id',
      `status <> 'completed' AND closed_at < ? AND ${isSettled}`,
      now - abandonedCheckouts,
    ],
    [
      'checkout_listings',
      'id',
      "status IN ('canceled', 'expired') AND updated_at < ?",
      now - abandonedCheckouts,
    ],
    ['agent_traces', 'id', "started_at < ? AND status NOT IN ('running', 'escalated')", now - traces],
    ['agent_memories', 'run_id', 'created_at < ?', now - traces],
    // The ids of these two start with their time.
    ['exchanges', 'id', 'id < ?', `ex_${String(Math.max(0, now - traces)).padStart(13, '0')}`],
    ['tool_calls', 'id', 'id < ?', `call_${String(Math.max(0, now - traces)).padStart(13, '0')}`],
    ['provider_events', 'id', 'received_at < ?', now - eventKeys],
  ];
}

/** Deletes what is past its time, and returns how many rows of each table that was. */
export async function sweep(
  database: Database,
  retention: Retention,
  signal?: AbortSignal,
): Promise<Record<string, number>> {
  const deleted: Record<string, number> = {};
  for (const [table, key, isOver, cutoff] of rulesAt(Date.now(), retention)) {
    const batch = `SELECT ${key} FROM ${table} WHERE ${isOver} LIMIT ${ROWS_AT_ONCE}`;
    while (!signal?.aborted && (await composed(database.read, batch, cutoff)).length > 0) {
      const rows = await database.transaction((sql) =>
        composed(sql, `DELETE FROM ${table} WHERE (${key}) IN (${batch}) RETURNING 1`, cutoff),
      );
      deleted[table] = (deleted[table] ?? 0) + rows.length;
      await sleep(PAUSE_MS);
    }
  }
  return deleted;
}

/** Sweeps now, and then from time to time until the signal. Any number of processes may. */
export async function keepSweeping(
  database: Database,
  retention: Retention,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    try {
      const deleted = await sweep(database, retention, signal);
      if (Object.keys(deleted).length > 0) log.info({ deleted }, 'retention');
    } catch (err) {
      log.warn({ err }, 'retention failed, and will be tried again');
    }
    await sleep(Math.min(retention.sweepEvery, LONGEST_TIMER_MS), undefined, { signal }).catch(
      () => undefined,
    );
  }
}
