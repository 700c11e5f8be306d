import { applyPatch, type Setback, statusBeforePayment } from '../src/checkout/checkout.ts';
import { CHALLENGE_UNANSWERED } from '../src/checkout/summary.ts';
import { formatMoney } from '../src/money/currency.ts';
import type { Authorization, CardFacts } from '../src/payments/provider.ts';
import { type CheckoutSession, Deadline } from './checkout-session.ts';
import { withAnswers } from './checkout-systems.ts';
import type { Call, Outcome, Pay } from './messages.ts';
import { durably, locally, orUnavailable, tryLocally } from './steps.ts';

type DeclineCode = Extract<Setback, { kind: 'declined' }>['code'];
type Failure = { code: DeclineCode; card?: CardFacts };

/** A block reads like any other decline, so that a caller learns nothing of the rules. */
const BLOCKED: Setback = { kind: 'declined', code: 'card_declined' };

// All of this runs within one turn. While the PSP's answer is unknown, no update, cancel, expiry or new attempt proceeds.

/** Recheck the price, reserve stock, assess risk, authorize, and place the order or wait for 3DS. */
export async function pay(
  session: CheckoutSession,
  { body, nonce, receivedAt }: Call<Pay>,
): Promise<Outcome> {
  if (session.challenge?.token === body.token) {
    // The buyer may have finished on the PSP's page, and its event not have come yet.
    await resumeChallenge(session);
    return { kind: session.challenge ? 'authentication_needed' : 'ok', checkout: session.checkout };
  }
  await abandonChallenge(session, 'another token was sent');

  const request = applyPatch(session.checkout.request, body.patch);
  const totalSeen = body.totalSeen ?? session.totalSeenAt(receivedAt);
  const priced = await withAnswers(session.question(request), (question) =>
    orUnavailable(
      tryLocally('Recheck the price and reserve stock').reserveStock(
        question,
        totalSeen,
        session.paymentAttempts + 1,
      ),
    ),
  );
  if (priced.kind !== 'quoted' && priced.kind !== 'reserved') return session.outcomeOf(priced);

  session.accept(request, priced.quote);
  if (priced.kind === 'reserved') {
    session.paymentAttempts++;
    const action = priced.risk?.action;
    if (action === 'BLOCK') session.change({ setback: BLOCKED });
    else
      await follow(
        session,
        body.token,
        await authorize(session, body.token, nonce, action === 'STEP_UP_AUTH'),
      );
  } else if (priced.quote.totals.total !== totalSeen) {
    session.change({ setback: { kind: 'total_changed', previousTotal: totalSeen } });
  }
  return { kind: 'ok', checkout: session.checkout };
}

/** Goes on with a challenged payment: with the agent's 3DS result if there is one, else with what the PSP now says. */
export async function resumeChallenge(session: CheckoutSession): Promise<void> {
  if (!session.challenge) return;
  const { id, request } = session.checkout;
  const { paymentId, token, answer } = session.challenge;
  session.challenge.answer = undefined;
  session.changedPayments.delete(paymentId);
  if (answer?.authentication.kind === 'failed') return failChallenge(session, 'authentication_failed');

  session.change({
    status: 'paying',
    paidBy: answer?.nonce,
    request: answer ? applyPatch(request, answer.patch) : request,
  });
  const authorization = answer
    ? await durably('Pass the 3DS result to the PSP').authenticatePayment(id, {
        key: `${paymentId}-${answer.key}`,
        paymentId,
        proof: answer.authentication.proof,
      })
    : await durably('Ask the PSP how the challenge went').lookUpPayment(id, paymentId);
  await follow(session, token, authorization);
}

export async function failChallenge(session: CheckoutSession, code: DeclineCode): Promise<void> {
  await abandonChallenge(session, code === 'challenge_expired' ? CHALLENGE_UNANSWERED : '3DS failed', {
    code,
  });
  session.change({ setback: { kind: 'declined', code } });
}

/** Voids the challenged payment, if there is one, and frees its stock. */
export async function abandonChallenge(
  session: CheckoutSession,
  because: string,
  failure?: Failure,
): Promise<void> {
  if (!session.challenge) return;
  await voidPayment(session, session.challenge.paymentId, because);
  await stopPaying(session, because, failure);
}

async function authorize(
  session: CheckoutSession,
  token: string,
  paidBy: string,
  wantsChallenge: boolean,
): Promise<Authorization> {
  const { id: checkoutId, quote, continueUrl: returnUrl } = session.checkout;
  const { currency, totals } = quote;
  const attempt = session.paymentAttempts;
  const summary = `Authorize ${formatMoney(totals.total, currency)}, attempt ${attempt}`;
  const sentAt = Date.now();
  const request = {
    key: `${checkoutId}-${attempt}`,
    checkoutId,
    token,
    amount: totals.total,
    currency,
    returnUrl,
    wantsChallenge: wantsChallenge || undefined,
  };
  session.change({ status: 'paying', paidBy });
  const firstAnswer = await orUnavailable(durably(summary, { maximumAttempts: 1 }).authorizePayment(request));
  if (firstAnswer.kind !== 'unavailable') return firstAnswer;
  session.publish();
  return durably(`${summary}: find out what became of it`).resolvePayment(request, sentAt);
}

async function follow(session: CheckoutSession, token: string, authorization: Authorization): Promise<void> {
  switch (authorization.kind) {
    case 'approved':
      return placeOrder(session, authorization.paymentId, authorization.card);
    case 'challenged':
      session.challenge ??= {
        paymentId: authorization.paymentId,
        token,
        deadline: new Deadline(session.start.challengeExpiresAfterMs, 'The 3DS challenge expires'),
      };
      return session.change({ status: 'challenged', challenge: authorization.challenge });
    case 'declined': {
      const { code } = authorization.decline;
      await stopPaying(session, `the payment was declined (${code})`, { code, card: authorization.card });
      return session.change({ setback: { kind: 'declined', code } });
    }
  }
}

async function placeOrder(session: CheckoutSession, paymentId: string, card?: CardFacts): Promise<void> {
  session.challenge = undefined;
  session.change({ challenge: undefined });
  const placement = await locally('Place the order').placeOrder(session.checkout, paymentId, card);
  if (placement.kind === 'placed') {
    return session.change({ status: 'completed', order: placement.order, updatedAt: placement.placedAt });
  }

  await voidPayment(session, paymentId, placement.reason);
  await stopPaying(session, placement.reason);
  if (placement.isBlocked) return session.change({ setback: BLOCKED });
  const { request } = session.checkout;
  const priced = await withAnswers(
    session.question(request),
    locally('Price the checkout again').priceCheckout,
  );
  if (priced.kind === 'quoted') session.accept(request, priced.quote);
  if (priced.kind === 'closed') session.current = priced.checkout;
  else session.change({ setback: { kind: 'declined', code: 'payment_canceled' } });
}

async function voidPayment(session: CheckoutSession, paymentId: string, because: string): Promise<void> {
  const { id: checkoutId, quote } = session.checkout;
  const payment = { checkoutId, paymentId, amount: quote.totals.total, currency: quote.currency };
  await durably(`Void the payment: ${because}`).voidPayment(payment);
}

async function stopPaying(session: CheckoutSession, because: string, failure?: Failure): Promise<void> {
  const failed = failure && { ...failure, checkout: session.checkout, attempt: session.paymentAttempts };
  await locally(`Release stock: ${because}`).releaseStock(session.start.id, failed);
  session.challenge = undefined;
  session.change({ status: statusBeforePayment(session.checkout.quote), challenge: undefined });
}
