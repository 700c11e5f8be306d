import { proxyActivities, sleep } from '@temporalio/workflow';
import type { EventActivities } from '../activities/events.ts';
import type { EventJob } from '../src/risk/event.ts';

function step(summary: string): EventActivities {
  const retry = { initialInterval: '200ms', maximumInterval: '1m' } as const;
  return proxyActivities<EventActivities>({
    summary,
    startToCloseTimeout: '5m',
    heartbeatTimeout: '10s',
    retry,
  });
}

/** One failed payment, abandoned checkout or warning: wait, decide, and act until that is done or given up. */
export async function commerceEvent(job: EventJob): Promise<string> {
  if (job.waitMs > 0) await sleep(job.waitMs, { summary: 'The buyer may pay without a reminder' });
  await step('Look the customer up and decide').weighEvent(job);
  for (let attempt = 1; ; attempt++) {
    const { steps, waitMs } = await step('Act on the decision').respondToEvent(job, attempt);
    if (waitMs === undefined) return steps.join('; ');
    await sleep(waitMs, { summary: 'Wait to try again' });
  }
}
