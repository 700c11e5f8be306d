import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, isGrpcServiceError, WorkflowNotFoundError } from '@temporalio/client';
import type { Payload, PayloadCodec } from '@temporalio/common';
import { AGENT_TASK_QUEUE } from '../agents/runs/run.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { TASK_QUEUE, VIEW_QUERY } from '../temporal/names.ts';
import type { Subject } from './subject.ts';

const READ_AT_ONCE = 8;
const GRPC_NOT_FOUND = 5;
const GONE_POLL_MS = 500;

export interface Run {
  workflowId: string;
  runId: string;
  type: string;
}

/** Finds a buyer in Temporal by decrypting histories. No index would also know an address that was later changed. */
export class Histories {
  constructor(
    private readonly client: Client,
    private readonly codec: PayloadCodec,
  ) {}

  /** The runs, among those that pass the filter, that mention the buyer or belong to one of their checkouts. */
  async find(subject: Subject, checkoutIds: string[], filter?: string): Promise<Run[]> {
    const query = [`TaskQueue IN ('${TASK_QUEUE}', '${AGENT_TASK_QUEUE}')`, filter]
      .filter(Boolean)
      .join(' AND ');
    const listed = this.client.workflow.list({ query })[Symbol.asyncIterator]();
    const own = new Set(checkoutIds);
    const found: Run[] = [];
    const read = async (): Promise<void> => {
      for (let next = await listed.next(); !next.done; next = await listed.next()) {
        const { workflowId, runId, type } = next.value;
        const run = { workflowId, runId, type };
        if (own.has(workflowId.replace(/^\w+-/, '')) || (await this.mentions(run, subject))) found.push(run);
      }
    };
    await Promise.all(Array.from({ length: READ_AT_ONCE }, read));
    return found;
  }

  /** Asks the run itself, since the index lags. */
  async statusOf({ workflowId, runId }: Run): Promise<'running' | 'closed' | 'gone'> {
    const description = await this.client.workflow.getHandle(workflowId, runId).describe().catch(unlessGone);
    if (!description) return 'gone';
    return description.status.name === 'RUNNING' ? 'running' : 'closed';
  }

  checkoutIn({ workflowId, runId }: Run): Promise<Checkout | undefined> {
    const handle = this.client.workflow.getHandle(workflowId, runId);
    return handle.query<Checkout | undefined>(VIEW_QUERY).catch(unlessGone);
  }

  async cancel({ workflowId, runId }: Run): Promise<void> {
    await this.client.workflow.getHandle(workflowId, runId).cancel().catch(unlessGone);
  }

  /** Temporal only queues a deletion, so this waits until each run is gone. */
  async delete(runs: Run[]): Promise<void> {
    const { namespace } = this.client.options;
    for (const { workflowId, runId } of runs) {
      const request = { namespace, workflowExecution: { workflowId, runId } };
      await this.client.workflowService.deleteWorkflowExecution(request).catch(unlessGone);
    }
    for (const run of runs) while ((await this.statusOf(run)) !== 'gone') await sleep(GONE_POLL_MS);
  }

  private async mentions({ workflowId, runId }: Run, subject: Subject): Promise<boolean> {
    const history = await this.client.workflow.getHandle(workflowId, runId).fetchHistory().catch(unlessGone);
    for (const payload of payloadsIn(history)) {
      // What no key that is kept can decrypt, nobody can read.
      const [plain] = await this.codec.decode([payload]).catch(() => []);
      if (plain?.data && subject.isMentionedIn(Buffer.from(plain.data).toString())) return true;
    }
    return false;
  }
}

function* payloadsIn(message: unknown): Iterable<Payload> {
  if (typeof message !== 'object' || message === null || ArrayBuffer.isView(message)) return;
  if ('metadata' in message && 'data' in message) yield message as Payload;
  else for (const child of Object.values(message)) yield* payloadsIn(child);
}

function unlessGone(error: unknown): undefined {
  const isNotFound = (each: unknown): boolean =>
    isGrpcServiceError(each) && Number(each.code) === GRPC_NOT_FOUND;
  if (error instanceof WorkflowNotFoundError || isNotFound(error) || isNotFound((error as Error).cause))
    return undefined;
  throw error;
}
