import {
  condition,
  continueAsNew,
  proxyActivities,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { FeedActivities } from '../activities/feeds.ts';
import { workDueSignal } from './messages.ts';

// A pass keeps its own schedule for an agent that fails. These retries cover a crash or a database outage.
const { pushFeed } = proxyActivities<FeedActivities>({
  summary: 'Send the products that have changed',
  startToCloseTimeout: '10m',
  heartbeatTimeout: '5s',
  retry: { initialInterval: '1s', maximumInterval: '1m' },
});

/** Keeps one agent's product feed up to date, until the operator removes the feed. */
export async function feedPush(agentId: string): Promise<void> {
  let isWoken = false;
  setHandler(workDueSignal, () => void (isWoken = true));

  while (!workflowInfo().continueAsNewSuggested) {
    isWoken = false;
    const { steps, waitMs } = await pushFeed(agentId);
    setCurrentDetails(steps.join('; '));
    if (waitMs !== undefined) await condition(() => isWoken, waitMs);
    else if (!isWoken) return;
  }
  await continueAsNew<typeof feedPush>(agentId);
}
