import { type Client, WithStartWorkflowOperation, WorkflowNotFoundError } from '@temporalio/client';
import { findClosedCheckout } from '../src/checkout/checkout-store.ts';
import { type CommandResult, type OperatorCommand, refusalOf } from '../src/orders/operator-commands.ts';
import { findChangeFingerprint, findOrder } from '../src/orders/order-store.ts';
import { deriveId, fingerprint, randomId } from '../src/secrets/tokens.ts';
import type { Services } from '../src/services.ts';
import { checkoutWorkflowId } from '../src/temporal/names.ts';
import { commandUpdate, paymentChangedSignal, settlementStart } from '../workflows/messages.ts';
import { isTimeout, unavailable } from './temporal-errors.ts';
import { UpdateQueues } from './update-queues.ts';

/** Sends operators' commands and the PSP's reports to the workflow that can act on them. */
export class Settlements {
  private readonly queues = new UpdateQueues();

  constructor(
    private readonly services: Services,
    private readonly client: Client,
  ) {}

  async run(checkoutId: string, command: OperatorCommand, idempotencyKey?: string): Promise<CommandResult> {
    const { secret, database } = this.services;
    const request = {
      command,
      key:
        idempotencyKey === undefined
          ? randomId('cmd')
          : deriveId(secret, 'cmd', command.kind, idempotencyKey),
      fingerprint: fingerprint(secret, command),
    };
    // A refusal leaves no record, so with a workflow slower than the deadline no retry would ever hear it.
    const refusal = await refusalOf(database.read, checkoutId, request);
    if (refusal) return refusal;

    const { type, options } = settlementStart(checkoutId);
    const startWorkflowOperation = new WithStartWorkflowOperation(type, {
      ...options,
      workflowIdConflictPolicy: 'USE_EXISTING',
    });
    const result = await this.inTime(() =>
      this.queues.run(checkoutId, () =>
        this.client.workflow.executeUpdateWithStart(commandUpdate, {
          args: [request],
          startWorkflowOperation,
        }),
      ),
    ).catch(async (error: unknown): Promise<CommandResult> => {
      // A command that is on record has been accepted, though a slow PSP has not yet carried it out.
      const recorded =
        isTimeout(error) && (await findChangeFingerprint(database.read, checkoutId, request.key));
      if (recorded === request.fingerprint) return { kind: 'done' };
      throw unavailable(error);
    });
    if (result.kind === 'unavailable') throw unavailable(new Error("The worker's database failed"));
    return result;
  }

  async reportPaymentChange(checkoutId: string, paymentId: string): Promise<void> {
    const { read } = this.services.database;
    const { type, options } = settlementStart(checkoutId);
    await this.inTime(async () => {
      if (!(await findClosedCheckout(read, checkoutId))) await this.signalCheckout(checkoutId, paymentId);
      // Looked for second, so that an order placed meanwhile is not missed.
      if (!(await findOrder(read, paymentId))) return;
      await this.client.workflow.signalWithStart(type, {
        ...options,
        signal: paymentChangedSignal,
        signalArgs: [paymentId],
      });
    }).catch((error: unknown) => {
      throw unavailable(error);
    });
  }

  private async signalCheckout(checkoutId: string, paymentId: string): Promise<void> {
    try {
      await this.client.workflow
        .getHandle(checkoutWorkflowId(checkoutId))
        .signal(paymentChangedSignal, paymentId);
    } catch (error) {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
    }
  }

  private inTime<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.client.withDeadline(Date.now() + this.services.shop.checkout.answerWithin, work);
  }
}
