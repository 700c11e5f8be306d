import type { Sql } from '../db/database.ts';
import { findNotice } from '../notices/notice-store.ts';
import type { Outbox } from '../notices/outbox.ts';
import { findTask, saveTask } from '../payments/task-store.ts';
import type { PaymentTask } from '../payments/task.ts';
import { commit } from './commit.ts';
import { applyChange, type OrderChange } from './lifecycle.ts';
import { findChangeFingerprint, findOrder, insertChange } from './order-store.ts';
import type { Order } from './order.ts';
import { moveFailed, moveRetried } from './payment-effects.ts';
import { become, type OrderRefusal, refuse, type Transition } from './transition.ts';

export type OperatorCommand =
  | OrderChange
  | { kind: 'retry_task'; taskId: string }
  | { kind: 'resolve_task'; taskId: string; note: string }
  | { kind: 'redeliver'; noticeId: string };

export interface OperatorRequest {
  command: OperatorCommand;
  /** Derived from the idempotency key, or random without one. */
  key: string;
  fingerprint: string;
}

export type CommandResult = { kind: 'done' } | OrderRefusal;

const DONE: CommandResult = { kind: 'done' };

/** Applies a command at most once for its key. A refusal changes nothing and does not use the key up. */
export async function runCommand(
  sql: Sql,
  outbox: Outbox,
  checkoutId: string,
  { command, key, fingerprint }: OperatorRequest,
): Promise<CommandResult> {
  const earlier = await findChangeFingerprint(sql, checkoutId, key);
  if (earlier === fingerprint) return DONE;
  if (earlier)
    return refuse('idempotency_conflict', 'This Idempotency-Key was used for a different request.');

  const result = await apply(sql, outbox, await findOrder(sql, checkoutId), command);
  if (result.kind === 'done') await insertChange(sql, checkoutId, key, fingerprint);
  return result;
}

/** The refusal that a change gets from the order as it stands, which takes no workflow to give. */
export async function refusalOf(
  sql: Sql,
  checkoutId: string,
  { command, key }: OperatorRequest,
): Promise<OrderRefusal | undefined> {
  if (command.kind === 'retry_task' || command.kind === 'resolve_task' || command.kind === 'redeliver')
    return undefined;
  const order = await findOrder(sql, checkoutId);
  const verdict = order && applyChange(order, command, Date.now());
  if (verdict?.kind !== 'refused') return undefined;
  // Read second, so that a retry is never refused for what its own first try has just done.
  return (await findChangeFingerprint(sql, checkoutId, key)) ? undefined : verdict;
}

async function apply(
  sql: Sql,
  outbox: Outbox,
  order: Order | undefined,
  command: OperatorCommand,
): Promise<CommandResult> {
  if (command.kind === 'retry_task' || command.kind === 'resolve_task') {
    const task = await findTask(sql, command.taskId);
    if (task?.status !== 'failed' && task?.status !== 'stuck') {
      return refuse('task_not_open', `The task is ${task?.status ?? 'unknown'}, so it needs no attention.`);
    }
    // The void of an abandoned attempt belongs to no order, even when a later attempt made one.
    const paidOrder = order?.payment.id === task.paymentId ? order : undefined;
    return command.kind === 'retry_task'
      ? retryTask(sql, outbox, paidOrder, task)
      : resolveTask(sql, outbox, paidOrder, { ...task, note: command.note });
  }
  if (!order) return refuse('no_order', 'This checkout has no order.');
  if (command.kind !== 'redeliver')
    return accept(sql, outbox, order, applyChange(order, command, Date.now()));

  const notice = await findNotice(sql, command.noticeId);
  if (notice?.status !== 'dead')
    return refuse('not_dead', `Only a dead webhook is redelivered: it is ${notice?.status}.`);
  await outbox.revive(sql, order, notice);
  return DONE;
}

async function retryTask(
  sql: Sql,
  outbox: Outbox,
  order: Order | undefined,
  task: PaymentTask,
): Promise<CommandResult> {
  // An unknown outcome keeps its PSP key. A refusal is stored under its key, so asking again takes a new one.
  if (task.status === 'stuck') {
    await saveTask(sql, { ...task, dueAt: Date.now() });
    return DONE;
  }
  const result = order ? await accept(sql, outbox, order, moveRetried(order, task)) : DONE;
  if (result.kind === 'done') {
    await saveTask(sql, {
      ...task,
      status: 'pending',
      round: task.round + 1,
      attempts: 0,
      dueAt: Date.now(),
    });
  }
  return result;
}

async function resolveTask(
  sql: Sql,
  outbox: Outbox,
  order: Order | undefined,
  task: PaymentTask,
): Promise<CommandResult> {
  if (order && task.status === 'stuck') await commit(sql, outbox, order, become(moveFailed(order, task)));
  await saveTask(sql, { ...task, status: 'resolved' });
  return DONE;
}

async function accept(
  sql: Sql,
  outbox: Outbox,
  order: Order,
  verdict: Transition | OrderRefusal,
): Promise<CommandResult> {
  if (verdict.kind === 'refused') return verdict;
  await commit(sql, outbox, order, verdict);
  return DONE;
}
