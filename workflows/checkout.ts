import { allHandlersFinished, CancellationScope, condition, setHandler } from '@temporalio/workflow';
import { applyPatch, type CheckoutPatch, type CheckoutRequest } from '../src/checkout/checkout.ts';
import { isSamePurchase } from '../src/pricing/quote.ts';
import { CheckoutCalls } from './checkout-calls.ts';
import { abandonChallenge, failChallenge, pay, resumeChallenge } from './checkout-payment.ts';
import { CheckoutSession } from './checkout-session.ts';
import { withAnswers } from './checkout-systems.ts';
import {
  authenticationSignal,
  cancelUpdate,
  changeUpdate,
  type CheckoutStart,
  completeUpdate,
  createUpdate,
  type Outcome,
  paymentChangedSignal,
  viewQuery,
  wakeSignal,
} from './messages.ts';
import { locally, orUnavailable, tryLocally } from './steps.ts';

/** One checkout, from its first price to its order's webhook. It returns a line that says how it ended. */
export async function checkout(start: CheckoutStart): Promise<string> {
  const session = new CheckoutSession(start);
  const calls = new CheckoutCalls(session);

  calls.on(createUpdate, ({ body }) => open(session, body));
  calls.on(changeUpdate, ({ body }) => revise(session, applyPatch(session.checkout.request, body)));
  calls.on(completeUpdate, (call) => pay(session, call));
  calls.on(cancelUpdate, ({ body }) => cancel(session, body));
  setHandler(authenticationSignal, (answer) => calls.answerChallenge(answer));
  setHandler(paymentChangedSignal, (paymentId) => void session.changedPayments.add(paymentId));
  setHandler(wakeSignal, () => undefined);
  setHandler(viewQuery, () => session.current);

  return CancellationScope.nonCancellable(async () => {
    while (!session.isOver) {
      await condition(() => session.isOver || session.hasWorkDue);
      await session.turns.take(async () => {
        if (session.isOver) return;
        if (session.isChallengeAnswered) await resumeChallenge(session);
        else if (session.challenge?.deadline.hasPassed) await failChallenge(session, 'challenge_expired');
        else if (session.expiry.hasPassed) await expire(session);
        session.publish();
      });
    }
    // Both are on record with the order, so their first try is safe as a local activity, which saves a workflow task.
    if (session.current?.order)
      await locally('Capture the payment and send the webhook', '5m').captureAndNotify(start.id);
    await condition(allHandlersFinished);
    return session.summary;
  });
}

async function open(session: CheckoutSession, request: CheckoutRequest): Promise<Outcome> {
  const outcome = await revise(session, request);
  if (outcome.kind === 'refused') session.neverOpened = outcome.refusal.text;
  return outcome;
}

async function revise(session: CheckoutSession, request: CheckoutRequest): Promise<Outcome> {
  const priced = await withAnswers(session.question(request), (question) =>
    orUnavailable(tryLocally('Price the checkout').priceCheckout(question)),
  );
  if (priced.kind !== 'quoted') return session.outcomeOf(priced);

  if (session.challenge && !isSamePurchase(session.checkout.quote, priced.quote)) {
    await abandonChallenge(session, 'the checkout changed');
  }
  session.accept(request, priced.quote, priced.suggestions);
  return { kind: 'ok', checkout: session.checkout };
}

async function cancel(session: CheckoutSession, patch: CheckoutPatch): Promise<Outcome> {
  await abandonChallenge(session, 'the checkout was canceled');
  const request = applyPatch(session.checkout.request, patch);
  const canceled = { ...session.checkout, request, status: 'canceled', updatedAt: Date.now() } as const;
  const closed = await orUnavailable(tryLocally('Cancel and release stock').closeCheckout(canceled));
  if ('kind' in closed) return closed;
  session.current = closed;
  return { kind: closed.status === 'canceled' ? 'ok' : 'finished', checkout: closed };
}

async function expire(session: CheckoutSession): Promise<void> {
  if (!session.current) {
    session.neverOpened = 'its first request never arrived';
    return;
  }
  await abandonChallenge(session, 'the checkout expired');
  const expired = { ...session.checkout, status: 'expired', updatedAt: Date.now() } as const;
  session.current = await locally('Expire and release stock').closeCheckout(expired);
}
