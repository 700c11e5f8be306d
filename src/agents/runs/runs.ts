import { type Client, WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from '@temporalio/client';
import { AGENT_TASK_QUEUE, type Decision, DECISION_SIGNAL, RUN_WORKFLOW, type RunRequest } from './run.ts';

const CALL_LIMIT_MS = 10_000;

/** Starts and steers the runs that use a model. Each is a workflow whose id is the run's. */
export class Runs {
  constructor(private readonly client: Client) {}

  /** An id is started once, however often it is sent. */
  async start(request: RunRequest): Promise<void> {
    const options = { workflowId: request.id, taskQueue: AGENT_TASK_QUEUE, args: [request] };
    await this.inTime(() =>
      this.client.workflow.start(RUN_WORKFLOW, { ...options, workflowIdReusePolicy: 'REJECT_DUPLICATE' }),
    ).catch((error: unknown) => {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    });
  }

  /** Rejects when the run has not ended in time. It goes on regardless. */
  async awaitEnd(id: string, withinMs: number): Promise<void> {
    await this.client.withDeadline(Date.now() + withinMs, () => this.client.workflow.getHandle(id).result());
  }

  /** False when the run has already ended. */
  async decide(id: string, decision: Decision): Promise<boolean> {
    try {
      await this.inTime(() => this.client.workflow.getHandle(id).signal(DECISION_SIGNAL, decision));
      return true;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return false;
      throw error;
    }
  }

  private inTime<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.client.withDeadline(Date.now() + CALL_LIMIT_MS, work);
  }
}
