import { type feedPushStart, workDueSignal } from '../../workflows/messages.ts';
import type { Api } from '../context.ts';
import { unavailable } from '../temporal-errors.ts';

/** Starts a workflow, or tells the one that is running that work is due. */
export async function wake(
  { client, shop }: Api,
  { type, options }: ReturnType<typeof feedPushStart>,
): Promise<void> {
  await client
    .withDeadline(Date.now() + shop.checkout.answerWithin, () =>
      client.workflow.signalWithStart(type, { ...options, signal: workDueSignal }),
    )
    .catch((error: unknown) => {
      throw unavailable(error);
    });
}
