import {
  allHandlersFinished,
  condition,
  continueAsNew,
  type RetryPolicy,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { Pass } from '../src/backoff.ts';
import { commandUpdate, paymentChangedSignal, workDueSignal } from './messages.ts';
import { durably, orUnavailable, tryDurably } from './steps.ts';
import { Turns } from './turns.ts';

/** The passes keep their own schedules. This covers a crash, a database outage, or a PSP that cannot be asked. */
const PATIENTLY: RetryPolicy = { initialInterval: '200ms', maximumInterval: '1m' };

/**
 * Whatever a checkout leaves to do: an operator's commands, captures, voids and refunds, and notices.
 * It is started when there is such work, and ends when the database holds none.
 */
export async function settlement(checkoutId: string, paymentChanged = false): Promise<void> {
  const money = new Turns();
  let isWoken = false;

  const moveMoney = (): Promise<Pass> =>
    money.take(() => durably('Capture, void or refund what is due', PATIENTLY).moveMoney(checkoutId));

  setHandler(commandUpdate, async (request) => {
    const { kind } = request.command;
    const result = await orUnavailable(tryDurably(`Operator: ${kind}`).applyCommand(checkoutId, request));
    // An operator who resolves a task has usually acted at the PSP.
    if (kind === 'resolve_task') paymentChanged = true;
    // The PSP gets one try before the answer, so that a refund is usually no longer pending in it.
    if (result.kind === 'done') await moveMoney();
    isWoken = true;
    return result;
  });
  setHandler(workDueSignal, () => void (isWoken = true));
  setHandler(paymentChangedSignal, () => void (isWoken = paymentChanged = true));

  await condition(allHandlersFinished);
  for (;;) {
    isWoken = false;
    if (paymentChanged) {
      paymentChanged = false;
      await durably('Read the payment back from the PSP', PATIENTLY).syncPayment(checkoutId);
    }
    const passes = [
      await moveMoney(),
      await durably('Send the notices that are due', PATIENTLY).sendNotices(checkoutId),
    ];
    setCurrentDetails(passes.flatMap(({ steps }) => steps).join('; '));

    const waits = passes.flatMap(({ waitMs }) => waitMs ?? []);
    if (waits.length > 0) await condition(() => isWoken, Math.min(...waits));
    else await condition(() => isWoken || allHandlersFinished());

    if (!allHandlersFinished()) continue;
    if (waits.length === 0 && !isWoken) return;
    if (workflowInfo().continueAsNewSuggested)
      await continueAsNew<typeof settlement>(checkoutId, paymentChanged);
  }
}
