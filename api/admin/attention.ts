import { z } from 'zod';
import { findNotice, listUndelivered } from '../../src/notices/notice-store.ts';
import type { Notice } from '../../src/notices/notice.ts';
import { findTask, listTasksNeedingAttention } from '../../src/payments/task-store.ts';
import type { PaymentTask } from '../../src/payments/task.ts';
import { listUnknown } from '../../src/payments/unknown-store.ts';
import { changeRoutes } from './changes.ts';
import { runOrRefuse } from './commands.ts';
import { type AdminRoute, found, noInput, pageOf, pageQuery, route, timeOf } from './route.ts';

/** The work that waits for an operator. */
export const attentionRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/unknown_payments',
    summary:
      'List checkouts whose authorization has no known outcome yet. Their workflows keep asking the PSP.',
    input: pageQuery,
    async handle({ database }, { input: { cursor, limit } }) {
      const unknown = await listUnknown(database.read, { after: cursor, limit });
      const views = unknown.map(({ checkoutId, since, ...rest }) => ({
        id: checkoutId,
        since: timeOf(since),
        ...rest,
      }));
      return pageOf(views, limit);
    },
  }),
  route({
    method: 'get',
    path: '/payment_tasks',
    summary: 'List captures, voids and refunds that the PSP has refused, or that have long had no answer.',
    input: pageQuery,
    async handle({ database }, { input: { cursor, limit } }) {
      return pageOf(
        (await listTasksNeedingAttention(database.read, { after: cursor, limit })).map(taskView),
        limit,
      );
    },
  }),
  taskRoute(
    'retry',
    'Ask the PSP again now.',
    noInput.transform(() => ({ kind: 'retry_task' })),
  ),
  taskRoute(
    'resolve',
    'Stop asking, and record what was done instead. The order is then read back from the PSP.',
    z
      .strictObject({ note: z.string().min(1).max(1000) })
      .transform(({ note }) => ({ kind: 'resolve_task', note })),
  ),
  route({
    method: 'get',
    path: '/webhooks',
    summary: 'List the webhooks that are dead, or those still being tried.',
    input: pageQuery.extend({ status: z.enum(['dead', 'pending']).default('dead') }),
    async handle({ database }, { input: { status, cursor, limit } }) {
      return pageOf(
        (await listUndelivered(database.read, status, { after: cursor, limit })).map(noticeView),
        limit,
      );
    },
  }),
  route({
    method: 'post',
    path: '/webhooks/:id/redeliver',
    summary: 'Queue a dead webhook again, with the order as it is now.',
    input: noInput,
    async handle(api, { id, idempotencyKey }) {
      const { checkoutId } = found(await findNotice(api.database.read, id), 'webhook');
      await runOrRefuse(api, checkoutId, { kind: 'redeliver', noticeId: id }, idempotencyKey);
      return noticeView(found(await findNotice(api.database.read, id), 'webhook'));
    },
  }),
  ...changeRoutes,
];

type TaskAction = { kind: 'retry_task' } | { kind: 'resolve_task'; note: string };

function taskRoute(name: string, summary: string, input: z.ZodType<TaskAction>): AdminRoute {
  return route({
    method: 'post',
    path: `/payment_tasks/:id/${name}`,
    summary,
    input,
    async handle(api, { id, input: action, idempotencyKey }) {
      const { checkoutId } = found(await findTask(api.database.read, id), 'payment task');
      await runOrRefuse(api, checkoutId, { ...action, taskId: id }, idempotencyKey);
      return taskView(found(await findTask(api.database.read, id), 'payment task'));
    },
  });
}

function taskView(task: PaymentTask): { id: string } & Record<string, unknown> {
  const { id, kind, status, amount, currency, attempts, error, note } = task;
  const ids = { checkout_session_id: task.checkoutId, payment_id: task.paymentId };
  return {
    id,
    kind,
    status,
    ...ids,
    amount,
    currency,
    attempts,
    error,
    note,
    created_at: timeOf(task.createdAt),
  };
}

function noticeView(notice: Notice): { id: string } & Record<string, unknown> {
  const { id, channel, event, status, attempts, error } = notice;
  return {
    id,
    channel,
    event,
    status,
    order_id: notice.state.id,
    checkout_session_id: notice.checkoutId,
    attempts,
    error,
    next_attempt_at: status === 'pending' ? timeOf(notice.dueAt) : undefined,
    created_at: timeOf(notice.createdAt),
  };
}
