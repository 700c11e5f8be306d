import { readFile } from 'node:fs/promises';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { type History, historyFromJSON } from '@temporalio/common/proto-utils';
import type { Sql } from '../db/database.ts';
import { messageOf, UserError } from '../errors.ts';
import { findOrder } from '../orders/order-store.ts';
import { checkoutWorkflowId, settlementWorkflowId, TASK_QUEUE } from '../temporal/names.ts';

const MAX_SETTLEMENT_RUNS = 100;

export interface RunHistory {
  workflowId: string;
  runId?: string;
  history: History;
}

/** Takes the id of a checkout, of its workflow, of its order or of that order's payment. */
export async function checkoutIdOf(sql: Sql, id: string): Promise<string> {
  const checkoutId =
    /^(?:checkout-|settlement-)?(cs_[0-9a-f]{32})$/.exec(id)?.[1] ?? (await findOrder(sql, id))?.checkout.id;
  if (!checkoutId)
    throw new UserError(`${id} is neither a checkout's id (cs_...) nor a known order's (ord_...).`);
  return checkoutId;
}

export async function fetchHistory(client: Client, workflowId: string, runId?: string): Promise<RunHistory> {
  const handle = client.workflow.getHandle(workflowId, runId);
  try {
    await handle.describe();
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
    throw new UserError(`Temporal has no workflow ${workflowId}. It never existed, or is past retention.`);
  }
  return { workflowId, runId, history: await handle.fetchHistory() };
}

/** A checkout's own history, then that of each run of its settlement workflow. */
export async function fetchHistories(
  client: Client,
  checkoutId: string,
): Promise<[RunHistory, ...RunHistory[]]> {
  const checkout = await fetchHistory(client, checkoutWorkflowId(checkoutId));
  const settlements: RunHistory[] = [];
  const query = `WorkflowId = '${settlementWorkflowId(checkoutId)}'`;
  for await (const { workflowId, runId } of client.workflow.list({ query })) {
    if (settlements.unshift(await fetchHistory(client, workflowId, runId)) === MAX_SETTLEMENT_RUNS) break;
  }
  return [checkout, ...settlements];
}

export function fetchFailedPayments(client: Client, since: number): AsyncIterable<RunHistory> {
  const failed = "CheckoutStatus IN ('declined', 'paying')";
  return fetchMatching(client, `${failed} AND StartTime >= '${new Date(since).toISOString()}'`);
}

export function fetchOpenWorkflows(client: Client): AsyncIterable<RunHistory> {
  return fetchMatching(client, `ExecutionStatus = 'Running' AND TaskQueue = '${TASK_QUEUE}'`);
}

async function* fetchMatching(client: Client, query: string): AsyncIterable<RunHistory> {
  for await (const { workflowId, runId } of client.workflow.list({ query })) {
    yield await fetchHistory(client, workflowId, runId);
  }
}

/** Reads the JSON that `evertill replay --save`, the Web UI and `temporal workflow show` write. */
export async function readHistoryFile(file: string): Promise<RunHistory> {
  const refuse = (cause: string): never => {
    throw new UserError(`${file} is not a workflow history: ${cause}.`);
  };
  const bytes = await readFile(file).catch((error: unknown) => refuse(messageOf(error)));
  let history: History;
  try {
    history = historyFromJSON(JSON.parse(new TextDecoder().decode(bytes)));
  } catch (error) {
    return refuse(
      error instanceof SyntaxError ? 'it is not valid JSON, and may have been cut short' : messageOf(error),
    );
  }
  const events = history.events ?? [];
  const started =
    events[0]?.workflowExecutionStartedEventAttributes ?? refuse('it does not begin with a start event');
  // The SDK's core crashes on a start event without these.
  if (!started.taskQueue?.name || !started.workflowType?.name || !started.originalExecutionRunId) {
    refuse('its start event lacks a task queue, a workflow type or a run id');
  }
  const gap = events.findIndex(({ eventId }, index) => Number(eventId) !== index + 1);
  if (gap >= 0) refuse(`event ${gap + 1} is missing or out of place`);
  return { workflowId: started.workflowId || file, history };
}
