import { Connection } from '@temporalio/client';
import proto from '@temporalio/proto';
import type { TemporalTarget } from '../temporal/client.ts';
import { TASK_QUEUE } from '../temporal/names.ts';
import { SEARCH_ATTRIBUTES } from '../temporal/search-attributes.ts';
import { fail, type Finding, ok, warn } from './finding.ts';

const PATIENCE_MS = 5000;
/** A checkout's idempotency keys live in its workflow, and the protocols ask for them to be kept this long. */
const LEAST_RETENTION_HOURS = 24;

const { IndexedValueType, TaskQueueType } = proto.temporal.api.enums.v1;

export async function checkTemporal({ namespace, ...target }: TemporalTarget): Promise<Finding[]> {
  const connection = Connection.lazy({ ...target, interceptors: [] });
  try {
    return await connection.withDeadline(Date.now() + PATIENCE_MS, async () => [
      await checkRetention(connection, namespace),
      await checkSearchAttributes(connection, namespace),
      await checkWorkers(connection, namespace),
    ]);
  } finally {
    await connection.close();
  }
}

async function checkRetention({ workflowService }: Connection, namespace: string): Promise<Finding> {
  const { config } = await workflowService.describeNamespace({ namespace });
  const hours = Number(config?.workflowExecutionRetentionTtl?.seconds ?? 0) / 3600;
  const text = `The namespace "${namespace}" keeps finished workflows for ${hours} h`;
  return hours >= LEAST_RETENTION_HOURS
    ? ok(`${text}.`)
    : fail(
        `${text}, and idempotency keys need ${LEAST_RETENTION_HOURS} h.`,
        `temporal operator namespace update --namespace ${namespace} --retention 720h`,
      );
}

async function checkSearchAttributes({ operatorService }: Connection, namespace: string): Promise<Finding> {
  const names = SEARCH_ATTRIBUTES.map(({ name }) => name);
  const listed = await operatorService.listSearchAttributes({ namespace }).catch(() => undefined);
  if (!listed) {
    return warn(
      'This client may not list search attributes.',
      `See that ${names.join(', ')} exist, as Keyword.`,
    );
  }
  const missing = names.filter(
    (name) => listed.customAttributes[name] !== IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD,
  );
  if (missing.length === 0) return ok('The search attributes exist.');
  const flags = missing.map((name) => `--name ${name} --type Keyword`).join(' ');
  return fail(
    `These search attributes are missing, or not Keyword: ${missing.join(', ')}.`,
    `\`evertill serve\` adds missing ones. Or: temporal operator search-attribute create --namespace ${namespace} ${flags}`,
  );
}

async function checkWorkers({ workflowService }: Connection, namespace: string): Promise<Finding> {
  const { pollers } = await workflowService.describeTaskQueue({
    namespace,
    taskQueue: { name: TASK_QUEUE },
    taskQueueType: TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
  });
  return pollers.length > 0
    ? ok('A worker has polled in the last minutes.')
    : fail(
        'No worker polls, so no checkout can open.',
        'Run `evertill serve`, with no --role or with --role worker.',
      );
}
