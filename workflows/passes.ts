import { condition, continueAsNew, setCurrentDetails, setHandler, workflowInfo } from '@temporalio/workflow';
import type { Pass } from '../src/backoff.ts';
import { workDueSignal } from './messages.ts';

/** The whole of a workflow that takes one id, and repeats a pass when that is due or signaled, until nothing is left. */
export async function repeatPass(id: string, pass: (id: string) => Promise<Pass>): Promise<void> {
  let isWoken = false;
  setHandler(workDueSignal, () => void (isWoken = true));

  while (!workflowInfo().continueAsNewSuggested) {
    isWoken = false;
    const { steps, waitMs } = await pass(id);
    setCurrentDetails(steps.join('; '));
    if (waitMs !== undefined) await condition(() => isWoken, waitMs);
    else if (!isWoken) return;
  }
  await continueAsNew(id);
}
