import { backoffMs, type Pass, waitUntilFirst } from '../backoff.ts';
import type { Sql } from '../db/database.ts';
import { formatMoney } from '../money/currency.ts';
import { commit } from '../orders/commit.ts';
import { findOrder } from '../orders/order-store.ts';
import { moveFailed, moveSucceeded, paymentObserved } from '../orders/payment-effects.ts';
import type { Services } from '../services.ts';
import { OutcomeUnknown, type Payment, type PaymentProvider } from './provider.ts';
import { findTask, findTasks, saveTask } from './task-store.ts';
import { abandonmentId, isWaiting, newTask, type PaymentTask, providerKeyOf, taskIdOf } from './task.ts';

const FIRST_RETRY_MS = 500;
const LONGEST_WAIT_MS = 600_000;
const STUCK_AFTER_ATTEMPTS = 3;

type TaskOutcome =
  | { kind: 'done'; reference: string }
  | { kind: 'refused'; reason: string; payment?: Payment }
  | { kind: 'unknown'; reason: string };

export type Abandoned = Pick<PaymentTask, 'checkoutId' | 'paymentId' | 'amount' | 'currency'>;

/** Queues the void of a payment, unless it has an order. Once it is queued, the payment can get none. */
export async function abandonPayment(sql: Sql, payment: Abandoned): Promise<void> {
  const id = abandonmentId(payment.paymentId);
  if ((await findOrder(sql, payment.paymentId)) || (await findTask(sql, id))) return;
  await saveTask(sql, newTask({ ...payment, id, kind: 'void', position: 0 }));
}

/** Tries each of a checkout's due payment tasks once. A task waits for the earlier ones of its payment. */
export async function runPaymentTasks(services: Services, checkoutId: string): Promise<Pass> {
  const steps: string[] = [];
  const tried = new Set<string>();
  for (;;) {
    const heads = await findNextTasks(services.database.read, checkoutId);
    const task = heads.find(({ id, dueAt }) => dueAt <= Date.now() && !tried.has(id));
    if (!task) return { steps, waitMs: waitUntilFirst(heads.map(({ dueAt }) => dueAt)) };

    tried.add(task.id);
    const outcome = await ask(services.provider, task);
    await services.database.transaction((sql) => record(sql, services, task, outcome));
    const result = outcome.kind === 'done' ? 'done' : `${outcome.kind}: ${outcome.reason}`;
    steps.push(`${task.kind} of ${formatMoney(task.amount, task.currency)} on ${task.paymentId}: ${result}`);
  }
}

/** The first task that waits, for each of a checkout's payments. */
export async function findNextTasks(sql: Sql, checkoutId: string): Promise<PaymentTask[]> {
  const waiting = (await findTasks(sql, checkoutId)).filter(isWaiting);
  return waiting.filter((task) => task === waiting.find(({ paymentId }) => paymentId === task.paymentId));
}

async function ask(provider: PaymentProvider, task: PaymentTask): Promise<TaskOutcome> {
  const { paymentId, amount, currency } = task;
  try {
    const isRetry = task.attempts > 0 || task.round > 1;
    const earlier = isRetry ? evidenceOf(task, await provider.lookUp(paymentId)) : undefined;
    if (earlier) return earlier;

    const result = await provider[task.kind]({ key: providerKeyOf(task), paymentId, amount, currency });
    if (result.kind === 'done') return result;
    const payment = await provider.lookUp(paymentId);
    return evidenceOf(task, payment) ?? { ...result, payment };
  } catch (error) {
    if (error instanceof OutcomeUnknown) return { kind: 'unknown', reason: error.message };
    throw error;
  }
}

/** Whether the payment shows that the task has already taken effect. */
function evidenceOf(task: PaymentTask, payment: Payment | undefined): TaskOutcome | undefined {
  if (!payment) return undefined;
  const reference = {
    capture: payment.captured === task.amount ? payment.id : undefined,
    void: payment.status === 'voided' || payment.status === 'declined' ? payment.id : undefined,
    refund: payment.refunds.find(({ key }) => taskIdOf(key) === task.id)?.id,
  }[task.kind];
  return reference === undefined ? undefined : { kind: 'done', reference };
}

async function record(
  sql: Sql,
  { outbox }: Services,
  asked: PaymentTask,
  outcome: TaskOutcome,
): Promise<void> {
  const task = await findTask(sql, asked.id);
  // Another worker may have asked under the same key at the same time, and recorded the answer first.
  if (!task || task.status === 'done' || task.round !== asked.round) return;
  if (!isWaiting(task) && outcome.kind !== 'done') return;

  const now = Date.now();
  const attempts = task.attempts + 1;
  if (outcome.kind === 'unknown') {
    const status = attempts < STUCK_AFTER_ATTEMPTS ? 'pending' : 'stuck';
    const dueAt = now + backoffMs(attempts, FIRST_RETRY_MS, LONGEST_WAIT_MS);
    return saveTask(sql, { ...task, status, attempts, dueAt, error: outcome.reason });
  }

  const order = await findOrder(sql, task.paymentId);
  if (outcome.kind === 'done') {
    await saveTask(sql, { ...task, status: 'done', attempts, error: undefined });
    if (order) await commit(sql, outbox, order, moveSucceeded(order, task, outcome.reference, now));
    return;
  }
  await saveTask(sql, { ...task, status: 'failed', attempts, error: outcome.reason });
  if (!order) return;
  const failed = moveFailed(order, task);
  const next = outcome.payment ? paymentObserved(failed, outcome.payment, now) : undefined;
  await commit(sql, outbox, order, next ?? { kind: 'transition', order: failed });
}
