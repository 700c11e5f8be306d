import { backoffMs, type Pass } from '../backoff.ts';
import type { Checkout } from '../checkout/checkout.ts';
import type { Sql } from '../db/database.ts';
import { eraseDevMail, scrubDevTemporal } from '../dev/local-copies.ts';
import { findOrder } from '../orders/order-store.ts';
import { unshippedLines } from '../orders/order.ts';
import { bumpHistoryRevision } from '../recommendations/basket-store.ts';
import { saveConsent } from '../risk/stores/customer-store.ts';
import type { Services } from '../services.ts';
import { changeErasure, type Erasure, findErasure, type Obstacle } from './erasure-store.ts';
import type { Run } from './histories.ts';
import { eraseRows, findRows } from './rows.ts';
import { Subject } from './subject.ts';

/** Longer than Temporal's index lags, and than a batch of traces waits to be written. */
const LOOK_AGAIN_MS = 3000;
const LONGEST_WAIT_MS = 3_600_000;
/** Allows for the index's lag, and for a clock that differs from Temporal's. */
const OVERLAP_MS = 300_000;

/**
 * One pass of an erasure, which can be repeated. The workflows go before the rows that lead to them.
 * It is done only when a second look finds nothing, so that what was written meanwhile goes too.
 */
export async function eraseBuyer(services: Services, id: string): Promise<Pass> {
  const { database, histories, secret } = services;
  const erasure = await findErasure(database.read, id);
  if (!erasure?.identity) return finish(services, id);
  const subject = new Subject(erasure.identity, secret);
  const startedAt = Date.now();
  const note = (change: Partial<Erasure>): Promise<void> =>
    database.transaction((sql) => changeErasure(sql, id, change));
  const waitFor = async (waitingFor: Obstacle[]): Promise<Pass> => {
    const waits = erasure.waits + 1;
    await note({ waitingFor, waits });
    const steps = waitingFor.slice(0, 10).map((obstacle) => `Waiting for ${obstacle.id}`);
    return { steps, waitMs: backoffMs(waits, 1000, LONGEST_WAIT_MS) };
  };

  const { checkouts, findings } = await findRows(database.read, subject);
  const unshipped = erasure.evenUnshipped ? [] : await unshippedAmong(database.read, checkouts);
  if (unshipped.length > 0) return waitFor(unshipped);

  const checkoutIds = checkouts.map((checkout) => checkout.id);
  const runs = { running: [] as Run[], closed: [] as Run[], gone: [] as Run[] };
  for (const run of await histories.find(subject, checkoutIds, notYetCleared(erasure)))
    runs[await histories.statusOf(run)].push(run);
  for (const run of runs.running) await endEarly(services, subject, run);
  await histories.delete(runs.closed);
  await note({ clearedUntil: startedAt, workflows: erasure.workflows + runs.closed.length });
  if (runs.running.length > 0)
    return waitFor(runs.running.map(({ workflowId }) => ({ kind: 'running_workflow', id: workflowId })));

  if (findings.length + runs.closed.length === 0 && erasure.clearedUntil) {
    if (services.devFolder) await eraseDevMail(services.devFolder, subject);
    await note({ identity: undefined });
    return finish(services, id);
  }
  await eraseRows(database, subject, findings);
  if (findings.length > 0) await database.transaction(bumpHistoryRevision);
  await note({ rows: erasure.rows + findings.length, waitingFor: [], waits: 0 });
  const step = `Erased from ${findings.length} rows, and deleted ${runs.closed.length} workflows`;
  return { steps: [step], waitMs: LOOK_AGAIN_MS };
}

async function unshippedAmong(sql: Sql, checkouts: Checkout[]): Promise<Obstacle[]> {
  const obstacles: Obstacle[] = [];
  for (const { id, quote } of checkouts) {
    const order = await findOrder(sql, id);
    if (!order || order.status === 'canceled') continue;
    const travels = (lineId: string): boolean =>
      quote.lines.some((line) => line.id === lineId && !line.digital);
    if (order.status === 'held' || unshippedLines(order).some(({ lineId }) => travels(lineId)))
      obstacles.push({ kind: 'unshipped_order', id: order.id });
  }
  return obstacles;
}

function notYetCleared({ clearedUntil }: Erasure): string | undefined {
  if (!clearedUntil) return undefined;
  return `(ExecutionStatus = 'Running' OR CloseTime >= '${new Date(clearedUntil - OVERLAP_MS).toISOString()}')`;
}

/** A settlement moves money and is left to finish, as is a checkout that is now someone else's. */
async function endEarly({ database, histories }: Services, subject: Subject, run: Run): Promise<void> {
  if (run.type === 'settlement') return;
  if (run.type === 'checkout') {
    const checkout = await histories.checkoutIn(run);
    if (!checkout || !subject.owns(checkout)) return;
    // A canceled workflow expires its checkout, which must not earn the buyer a reminder.
    const { digest } = subject;
    if (digest) await database.transaction((sql) => saveConsent(sql, digest, false));
  }
  await histories.cancel(run);
}

async function finish({ database, devFolder }: Services, id: string): Promise<Pass> {
  await database.scrub?.();
  if (devFolder) scrubDevTemporal(devFolder);
  await database.transaction((sql) => changeErasure(sql, id, { doneAt: Date.now(), waitingFor: [] }));
  return { steps: ['Done'] };
}
