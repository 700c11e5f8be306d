import { Semaphore } from 'async-mutex';

/**
 * Temporal refuses a workflow's eleventh update in flight, and in doing so aborts the ten before it.
 * So a process sends each workflow only a few at once, and the rest wait here.
 */
const IN_FLIGHT_PER_WORKFLOW = 3;

export class UpdateQueues {
  private readonly queues = new Map<string, Semaphore>();

  async run<Result>(workflow: string, send: () => Promise<Result>): Promise<Result> {
    const queue = this.queues.get(workflow) ?? new Semaphore(IN_FLIGHT_PER_WORKFLOW);
    this.queues.set(workflow, queue);
    try {
      return await queue.runExclusive(send);
    } finally {
      if (queue.getValue() === IN_FLIGHT_PER_WORKFLOW) this.queues.delete(workflow);
    }
  }
}
