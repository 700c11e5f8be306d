import { proxyActivities } from '@temporalio/workflow';
import type { ErasureActivities } from '../activities/erasure.ts';
import { repeatPass } from './passes.ts';

const { eraseBuyer } = proxyActivities<ErasureActivities>({
  summary: 'Find the buyer, and erase what may go',
  startToCloseTimeout: '24h',
  heartbeatTimeout: '30s',
  retry: { initialInterval: '1s', maximumInterval: '1m' },
});

/** Erases one buyer. Only the database says whom, so this history can stay. */
export function erasure(erasureId: string): Promise<void> {
  return repeatPass(erasureId, eraseBuyer);
}
