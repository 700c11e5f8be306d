import type { Client } from '@temporalio/client';
import { NativeConnection, type Worker } from '@temporalio/worker';
import { agentRunActivities } from '../activities/agent-run.ts';
import { createActivities } from '../activities/index.ts';
import { AGENT_TASK_QUEUE } from '../src/agents/runs/run.ts';
import { keepSweeping } from '../src/retention/sweep.ts';
import type { Services } from '../src/services.ts';
import { isTracing } from '../src/telemetry/spans.ts';
import { activitySpans } from '../src/telemetry/temporal-spans.ts';
import type { TemporalTarget } from '../src/temporal/client.ts';
import { TASK_QUEUE } from '../src/temporal/names.ts';
import { settlementStart, workDueSignal } from '../workflows/messages.ts';
import { bundleWithoutStackTraces } from './bundle.ts';
import { UnwatchedWorker } from './unwatched-worker.ts';

export interface RunningWorker {
  /** Rejects if the worker fails. */
  finished: Promise<void>;
  /** Takes no more tasks, and lets those in flight finish. */
  stop(): Promise<void>;
}

export async function startWorker(
  services: Services,
  client: Client,
  target: TemporalTarget,
): Promise<RunningWorker> {
  const { namespace, ...server } = target;
  const connection = await NativeConnection.connect(server);
  const wakeSettlement = async (checkoutId: string): Promise<void> => {
    const { type, options } = settlementStart(checkoutId);
    await client.workflow.signalWithStart(type, { ...options, signal: workDueSignal });
  };

  const workflowBundle = await bundleWithoutStackTraces();
  const workerFor = (taskQueue: string, activities: object, slots: number): Promise<Worker> =>
    UnwatchedWorker.create({
      connection,
      namespace,
      taskQueue,
      workflowBundle,
      activities,
      dataConverter: client.options.dataConverter,
      interceptors: { activity: isTracing() ? [activitySpans] : [] },
      maxConcurrentActivityTaskExecutions: slots,
      maxConcurrentLocalActivityExecutions: slots,
      maxConcurrentWorkflowTaskExecutions: slots / 2,
      // The default grows with the machine's memory. Most open checkouts are abandoned, and a replay is cheap.
      maxCachedWorkflows: slots,
      // These bound how long a dead worker holds a checkout up.
      stickyQueueScheduleToStartTimeout: '2s',
      maxHeartbeatThrottleInterval: '1s',
    });

  // Activities mostly wait on other servers, and those that wait must not crowd out a payment.
  const workers = [await workerFor(TASK_QUEUE, createActivities(services, wakeSettlement), 1000)];
  if (services.models.hasChatModel)
    workers.push(await workerFor(AGENT_TASK_QUEUE, agentRunActivities(services), 100));

  const stopping = new AbortController();
  void keepSweeping(services.database, services.shop.retention, services.log, stopping.signal);

  const shutDown = (): void => {
    stopping.abort();
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  };
  const running = workers.map((worker) => worker.run().finally(shutDown));
  const finished = Promise.allSettled(running).then(async () => {
    await connection.close();
    await Promise.all(running);
  });
  return {
    finished,
    stop: () => {
      shutDown();
      return finished;
    },
  };
}
