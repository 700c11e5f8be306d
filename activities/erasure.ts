import type { Pass } from '../src/backoff.ts';
import { eraseBuyer } from '../src/personal-data/erase.ts';
import type { Services } from '../src/services.ts';
import { heartbeating } from './heartbeat.ts';

export interface ErasureActivities {
  eraseBuyer: (erasureId: string) => Promise<Pass>;
}

export function erasureActivities(services: Services): ErasureActivities {
  return { eraseBuyer: (erasureId) => heartbeating(() => eraseBuyer(services, erasureId)) };
}
