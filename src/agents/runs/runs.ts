import { type Client, WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from '@temporalio/client';
import { AGENT_TASK_QUEUE, type Decision, DECISION_SIGNAL, RUN_WORKFLOW, type RunRequest } from './run.ts';

const CALL_LIMIT_MS = 10_000;
/** Bounds the model spending and the Temporal work that a flood of checkouts can cause in one process. */
const MAX_LAUNCHED = 8;

/** Starts and steers the runs that use a model. Each is a workflow whose id is the run's. */
export class Runs {
  private readonly launched = new Map<string, Promise<unknown>>();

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

  async hasStarted(id: string): Promise<boolean> {
    try {
      await this.inTime(() => this.client.workflow.getHandle(id).describe());
      return true;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return false;
      throw error;
    }
  }

  /** Starts a run that nobody watches, and settles when it ends. Undefined while too many of them are going. */
  launch(request: RunRequest): Promise<unknown> | undefined {
    const { id, budget } = request;
    if (!this.launched.has(id) && this.launched.size < MAX_LAUNCHED) {
      const deadline = Date.now() + budget.seconds * 1000 + CALL_LIMIT_MS;
      const result = (): Promise<unknown> => this.client.workflow.getHandle(id).result();
      const ended = this.start(request).then(() => this.client.withDeadline(deadline, result));
      this.launched.set(
        id,
        ended.finally(() => this.launched.delete(id)),
      );
    }
    return this.launched.get(id);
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
