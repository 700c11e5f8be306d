import { activityInfo, ApplicationFailure } from '@temporalio/activity';
import {
  type AuthenticateRequest,
  type Authorization,
  authorizationOf,
  type AuthorizeRequest,
  OutcomeUnknown,
} from '../src/payments/provider.ts';
import { clearUnknown, noteUnknown } from '../src/payments/unknown-store.ts';
import type { Services } from '../src/services.ts';
import { heartbeating } from './heartbeat.ts';

/** After this many quick retries the PSP is taken to be down, and is asked less often. */
const QUICK_ATTEMPTS = 60;
const SLOW_RETRY = '15s';
const CLOCK_MARGIN_MS = 60_000;

/** Each returns only a definite answer. Until it has one it fails, and Temporal retries it without end. */
export interface PaymentActivities {
  authorizePayment: (request: AuthorizeRequest) => Promise<Authorization>;
  /** For an authorization whose first call, sent at `sentAt`, got no answer. */
  resolvePayment: (request: AuthorizeRequest, sentAt: number) => Promise<Authorization>;
  authenticatePayment: (checkoutId: string, request: AuthenticateRequest) => Promise<Authorization>;
  lookUpPayment: (checkoutId: string, paymentId: string) => Promise<Authorization>;
}

export function paymentActivities({ provider, database }: Services): PaymentActivities {
  async function lookUp(paymentId: string): Promise<Authorization> {
    const payment = await provider.lookUp(paymentId);
    if (!payment) throw new OutcomeUnknown(`The PSP does not find ${paymentId}`);
    return authorizationOf(payment);
  }

  /** Meanwhile the operator can see that the outcome is unknown, and why. */
  async function untilKnown(
    checkoutId: string,
    ask: (isRetry: boolean) => Promise<Authorization>,
  ): Promise<Authorization> {
    const { attempt, scheduledTimestampMs: since } = activityInfo();
    try {
      const authorization = await heartbeating(() => ask(attempt > 1));
      if (attempt > 1) await database.transaction((sql) => clearUnknown(sql, checkoutId));
      return authorization;
    } catch (error) {
      if (!(error instanceof OutcomeUnknown)) throw error;
      const { message } = error;
      await database.transaction((sql) =>
        noteUnknown(sql, { checkoutId, since, attempts: attempt, error: message }),
      );
      const nextRetryDelay = attempt < QUICK_ATTEMPTS ? undefined : SLOW_RETRY;
      throw ApplicationFailure.create({ type: error.name, message, nextRetryDelay });
    }
  }

  return {
    authorizePayment: (request) => heartbeating(() => provider.authorize(request)),

    resolvePayment: (request, sentAt) =>
      untilKnown(request.checkoutId, async () => {
        const earlier = await provider.findAttempt(request.checkoutId, request.key, sentAt - CLOCK_MARGIN_MS);
        // Not found is not final, since a look-up can overtake a slow call. So send the same key again.
        return earlier ? authorizationOf(earlier) : provider.authorize(request);
      }),

    authenticatePayment: (checkoutId, request) =>
      untilKnown(checkoutId, async (isRetry) => {
        const earlier = isRetry ? await lookUp(request.paymentId) : undefined;
        return earlier && earlier.kind !== 'challenged' ? earlier : provider.authenticate(request);
      }),

    lookUpPayment: (checkoutId, paymentId) => untilKnown(checkoutId, () => lookUp(paymentId)),
  };
}
