import type { Pass } from '../src/backoff.ts';
import { pushFeed } from '../src/feeds/push.ts';
import type { Services } from '../src/services.ts';
import { heartbeating } from './heartbeat.ts';

export interface FeedActivities {
  pushFeed: (agentId: string) => Promise<Pass>;
}

export function feedActivities(services: Services): FeedActivities {
  return { pushFeed: (agentId) => heartbeating(() => pushFeed(services, agentId)) };
}
