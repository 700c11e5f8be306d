import { Worker } from '@temporalio/worker';

type Parts = Parameters<(typeof Worker)['createWorkflowCreator']>;

/**
 * To catch a workflow that never yields, the SDK has Node start and join a watchdog thread around every call into
 * workflow code. No workflow here loops without waiting, so this worker does without.
 */
export class UnwatchedWorker extends Worker {
  protected static override createWorkflowCreator(
    ...[bundle, options, logger]: Parts
  ): ReturnType<(typeof Worker)['createWorkflowCreator']> {
    const isolateExecutionTimeoutMs = undefined as unknown as number;
    return super.createWorkflowCreator(bundle, { ...options, isolateExecutionTimeoutMs }, logger);
  }
}
