import { proxyActivities } from '@temporalio/workflow';
import type { FeedActivities } from '../activities/feeds.ts';
import { repeatPass } from './passes.ts';

// A pass keeps its own schedule for an agent that fails. These retries cover a crash or a database outage.
const { pushFeed } = proxyActivities<FeedActivities>({
  summary: 'Send the products that have changed',
  startToCloseTimeout: '10m',
  heartbeatTimeout: '5s',
  retry: { initialInterval: '1s', maximumInterval: '1m' },
});

/** Keeps one agent's product feed up to date, until the operator removes the feed. */
export function feedPush(agentId: string): Promise<void> {
  return repeatPass(agentId, pushFeed);
}
