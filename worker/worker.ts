import type { Client } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import { createActivities } from '../activities/index.ts';
import type { Services } from '../src/services.ts';
import type { TemporalTarget } from '../src/temporal/client.ts';
import { TASK_QUEUE } from '../src/temporal/names.ts';
import { settlementStart, workDueSignal } from '../workflows/messages.ts';
import { BUNDLE_PATH } from './bundle.ts';
import { installRuntime } from './runtime.ts';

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
  installRuntime(services.log);
  const { namespace, ...server } = target;
  const connection = await NativeConnection.connect(server);
  const wakeSettlement = async (checkoutId: string): Promise<void> => {
    const { type, options } = settlementStart(checkoutId);
    await client.workflow.signalWithStart(type, { ...options, signal: workDueSignal });
  };

  const worker = await Worker.create({
    connection,
    namespace,
    taskQueue: TASK_QUEUE,
    workflowBundle: { codePath: BUNDLE_PATH },
    activities: createActivities(services, wakeSettlement),
    dataConverter: client.options.dataConverter,
    // Activities mostly wait on other servers, and those that wait must not crowd out a payment.
    maxConcurrentActivityTaskExecutions: 1000,
    // These bound how long a dead worker holds a checkout up.
    stickyQueueScheduleToStartTimeout: '2s',
    maxHeartbeatThrottleInterval: '1s',
  });
  const finished = worker.run().finally(() => connection.close());
  return {
    finished,
    stop: () => {
      if (worker.getState() === 'RUNNING') worker.shutdown();
      return finished;
    },
  };
}
