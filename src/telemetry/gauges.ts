import { setTimeout as sleep } from 'node:timers/promises';
import type { MetricMeter } from '@temporalio/common';
import type { Sql } from '../db/database.ts';

const READ_EVERY_MS = 5000;

const GAUGES = {
  evertill_database_up: 'Whether the figures of the database could last be read',
  evertill_unknown_payments: 'Authorizations whose outcome is not known yet',
  evertill_unknown_payment_age_seconds: 'How long the oldest of them has been unknown',
  evertill_stuck_payment_tasks: 'Captures, voids and refunds that wait for an operator',
  evertill_pending_notices: 'Webhooks and mails that are still being tried',
  evertill_pending_notice_age_seconds: 'How long the oldest of them has waited',
  evertill_dead_notices: 'Webhooks and mails that were given up',
  evertill_held_orders: 'Orders that wait for a review',
  process_resident_memory_bytes: 'Memory in use',
};

type Readings = Partial<Record<keyof typeof GAUGES, number>>;

interface Tally {
  count: number;
  oldest: number | null;
}

/** Keeps the gauges fresh until the signal. While the database is away, its figures stay as they last were. */
export async function watchGauges(meter: MetricMeter, sql: Sql, signal: AbortSignal): Promise<void> {
  const gauges = Object.entries(GAUGES).map(([name, help]) =>
    meter.createGauge(name, 'float', undefined, help),
  );
  while (!signal.aborted) {
    const readings: Record<string, number | undefined> = {
      ...(await readBacklog(sql).catch((): Readings => ({ evertill_database_up: 0 }))),
      process_resident_memory_bytes: process.memoryUsage.rss(),
    };
    for (const gauge of gauges) {
      const value = readings[gauge.name];
      if (value !== undefined) gauge.set(value);
    }
    await sleep(READ_EVERY_MS, undefined, { signal }).catch(() => undefined);
  }
}

/** Each count is over a partial index, or a table, that holds only unfinished work. */
async function readBacklog(sql: Sql): Promise<Readings> {
  const [unknown] = await sql<Tally>`SELECT COUNT(*) AS count, MIN(since) AS oldest FROM unknown_payments`;
  const [tasks] =
    await sql<Tally>`SELECT COUNT(*) AS count FROM payment_tasks WHERE status IN ('stuck', 'failed')`;
  const [held] = await sql<Tally>`SELECT COUNT(*) AS count FROM orders WHERE status = 'held'`;
  const notices = await sql<Tally & { status: string }>`
    SELECT status, COUNT(*) AS count, MIN(created_at) AS oldest FROM notices
    WHERE status <> 'delivered' GROUP BY status`;
  const [pending, dead] = ['pending', 'dead'].map((status) => notices.find((each) => each.status === status));
  return {
    evertill_database_up: 1,
    evertill_unknown_payments: unknown?.count,
    evertill_unknown_payment_age_seconds: ageOf(unknown),
    evertill_stuck_payment_tasks: tasks?.count,
    evertill_pending_notices: pending?.count ?? 0,
    evertill_pending_notice_age_seconds: ageOf(pending),
    evertill_dead_notices: dead?.count ?? 0,
    evertill_held_orders: held?.count,
  };
}

function ageOf(tally: Tally | undefined): number {
  return tally?.oldest ? Math.max(0, Date.now() - tally.oldest) / 1000 : 0;
}
