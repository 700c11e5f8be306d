import {
  TemporalFailure,
  proxyActivities,
  proxyLocalActivities,
  type RetryPolicy,
} from '@temporalio/workflow';
import type { Duration } from '@temporalio/common';
import type { CheckoutActivities } from '../activities/checkout.ts';
import type { PaymentActivities } from '../activities/payment.ts';
import type { SettlementActivities } from '../activities/settlement.ts';
import type { SystemActivities } from '../activities/systems.ts';

type Remote = SystemActivities & PaymentActivities & SettlementActivities;
type FirstTry = Pick<SettlementActivities, 'captureAndNotify'>;

const UNTIL_DONE: RetryPolicy = { initialInterval: '200ms', maximumInterval: '2s' };
const BRIEFLY: RetryPolicy = { initialInterval: '50ms', maximumAttempts: 3 };

// Each takes the summary that the Web UI shows beside the activity.

/** Database work that a caller is waiting for and can send again. Pair it with `orUnavailable`. */
export function tryLocally(summary: string): CheckoutActivities {
  return proxyLocalActivities<CheckoutActivities>({ summary, startToCloseTimeout: '10s', retry: BRIEFLY });
}

/** Work that must happen, however long the database is away. */
export function locally(
  summary: string,
  startToCloseTimeout: Duration = '10s',
): CheckoutActivities & FirstTry {
  // Past the threshold the wait becomes a timer, which frees the workflow task so that queries are answered.
  const options = { summary, startToCloseTimeout, localRetryThreshold: '1s' } as const;
  return proxyLocalActivities<CheckoutActivities & FirstTry>({
    ...options,
    retry: { ...UNTIL_DONE, maximumInterval: '10s' },
  });
}

/** Work whose intent is in the history before it starts. Authorizing runs this way, since no database knows of it. */
export function durably(summary: string, retry: RetryPolicy = UNTIL_DONE): Remote {
  return proxyActivities<Remote>({ summary, startToCloseTimeout: '10m', heartbeatTimeout: '3s', retry });
}

export function tryDurably(summary: string): Remote {
  return durably(summary, BRIEFLY);
}

export async function orUnavailable<Result>(
  work: Promise<Result>,
): Promise<Result | { kind: 'unavailable' }> {
  try {
    return await work;
  } catch (error) {
    // A local activity's failure comes bare, without the ActivityFailure around a regular one's.
    if (error instanceof TemporalFailure) return { kind: 'unavailable' };
    throw error;
  }
}
