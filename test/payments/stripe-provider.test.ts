import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { OutcomeUnknown } from '../../src/payments/provider.ts';
import { fromStripeAmount, toStripeAmount } from '../../src/payments/stripe/amounts.ts';
import { StripeProvider, stripeClient } from '../../src/payments/stripe/stripe-provider.ts';
import { randomId } from '../../src/secrets/tokens.ts';
import { attempt, collect, eventually, move, startReceiver } from './helpers.ts';
import { startStripeStandIn } from './stripe-stand-in/stand-in.ts';

const DAY = 24 * 3600;
const FAULTS = ['rate_limit', 'key_in_use', 'error', 'error_after_effect'];

let receiver, stripe, provider;

function optionsFor(changes = {}) {
  const { secretKey, webhookSecret, url } = stripe;
  return { secretKey, webhookSecret, merchantId: 'demo', timeoutMs: 30_000, apiUrl: url, ...changes };
}

beforeEach(async () => {
  receiver = await startReceiver();
  stripe = await startStripeStandIn({ webhookUrl: receiver.url });
  provider = new StripeProvider(optionsFor());
});
afterEach(async () => {
  await stripe.webhooksSent();
  await stripe.close();
  await receiver.close();
});

const newAttempt = (token = {}, changes = {}) =>
  attempt(randomId('cs'), stripe.grantToken({ lifeSeconds: 9 * DAY, ...token }), changes);
const heldFor = ({ checkoutId }) =>
  stripe.intentsOf(checkoutId).filter(({ status }) => status === 'requires_capture');
const authorized = async () => (await provider.authorize(newAttempt())).paymentId;

async function captured() {
  const id = await authorized();
  await provider.capture(move(id));
  return id;
}

async function untilKnown(call) {
  for (let tries = 0; tries < 20; tries++) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof OutcomeUnknown)) throw error;
    }
  }
  throw new Error('The outcome stayed unknown');
}

async function readingOf(type) {
  await stripe.webhooksSent();
  const { body, headers } = receiver.received.find((event) => JSON.parse(event.body).type === type);
  return provider.readEvent(String(body), headers);
}

describe('tokens', () => {
  test('a token goes in its own parameter, since Stripe refuses it as a payment method', async () => {
    const request = newAttempt();
    const wrong = { amount: 2500, currency: 'usd', confirm: true, payment_method: request.token };
    const { paymentIntents } = stripeClient(optionsFor());
    await expect(paymentIntents.create(wrong)).rejects.toMatchObject({ param: 'payment_method' });
    await expect(paymentIntents.create({ ...wrong, surprise: 1 })).rejects.toMatchObject({
      code: 'parameter_unknown',
    });
    expect((await provider.authorize(request)).kind).toBe('approved');
  });

  test('an expired token is named as the cause, to a later look-up too', async () => {
    const request = newAttempt({ lifeSeconds: 60 });
    stripe.age(61);
    const decline = { code: 'token_expired' };
    expect(await provider.authorize(request)).toMatchObject({ decline });
    expect(await provider.findAttempt(request.checkoutId, request.key)).toMatchObject({
      status: 'declined',
      decline,
    });
  });

  test('a declined intent is canceled, so that no late call can revive it', async () => {
    const { paymentId } = await provider.authorize(newAttempt({ card: 'pm_card_chargeDeclined' }));
    expect(stripe.account.intent(paymentId).status).toBe('canceled');
  });

  test("a challenge in the agent's wallet has no URL, and ends with a webhook", async () => {
    stripe.settings.challenge = 'wallet';
    const { paymentId, challenge } = await provider.authorize(
      newAttempt({ card: 'pm_card_threeDSecure2Required' }),
    );
    expect(challenge).toEqual({ network: 'visa' });
    stripe.answerChallenge(paymentId, 'pass');
    expect(await readingOf('payment_intent.amount_capturable_updated')).toMatchObject({ paymentId });
  });
});

describe('unknown outcomes', () => {
  test.each(
    FAULTS.flatMap((fault) => [
      ['create', fault],
      ['confirm', fault],
    ]),
  )('%s with %s is unknown, and the retry holds the money once', async (operation, fault) => {
    const request = newAttempt();
    stripe.inject(operation, fault);
    await expect(provider.authorize(request)).rejects.toThrow(OutcomeUnknown);
    const found = await provider.findAttempt(request.checkoutId, request.key);
    expect(found?.id).toBe(heldFor(request)[0]?.id);
    const { paymentId } = await provider.authorize(request);
    expect(heldFor(request)).toMatchObject([{ id: paymentId }]);
  });

  test('a lost reply times out, and the payment is found before search knows of it', async () => {
    const request = newAttempt();
    stripe.inject('confirm', 'lost_reply');
    await expect(new StripeProvider(optionsFor({ timeoutMs: 2000 })).authorize(request)).rejects.toThrow(
      OutcomeUnknown,
    );
    const { id } = await eventually(() => provider.findAttempt(request.checkoutId, request.key));
    expect(await provider.authorize(request)).toMatchObject({ kind: 'approved', paymentId: id });
  });

  test('a retry after Stripe has forgotten the key makes no second intent', async () => {
    const request = newAttempt();
    const first = await provider.authorize(request);
    stripe.age(DAY + 1);
    expect(await provider.authorize(request)).toEqual(first);
    expect(stripe.intentsOf(request.checkoutId)).toHaveLength(1);
  });

  test.each(['search', 'list'])('a failed %s is not mistaken for "no such attempt"', async (operation) => {
    stripe.inject(operation, 'rate_limit');
    await expect(provider.findAttempt('cs_1', 'key')).rejects.toThrow(OutcomeUnknown);
  });

  test('a payment that is still processing is unknown', async () => {
    const id = await authorized();
    stripe.account.intent(id).status = 'processing';
    await expect(provider.lookUp(id)).rejects.toThrow(OutcomeUnknown);
    await expect(provider.capture(move(id))).rejects.toThrow(OutcomeUnknown);
  });

  test('a wrong API key is an error of its own, never a decline', async () => {
    const wrong = new StripeProvider(optionsFor({ secretKey: 'sk_test_wrong' }));
    await expect(wrong.authorize(newAttempt())).rejects.toMatchObject({
      name: 'Error',
      message: expect.stringContaining('401'),
    });
  });

  test('under any faults, racing retries make one payment, one capture and one refund', async () => {
    const operations = ['token', 'create', 'retrieve', 'confirm', 'capture', 'refund'];
    const faults = fc.array(fc.tuple(fc.constantFrom(...operations), fc.constantFrom(...FAULTS)), {
      maxLength: 6,
    });
    const twice = (call) => Promise.all([untilKnown(call), untilKnown(call)]);
    const property = fc.asyncProperty(faults, async (injected) => {
      for (const [operation, fault] of injected) stripe.inject(operation, fault);
      const request = newAttempt();
      const [first, second] = await twice(() => provider.authorize(request));
      expect(second).toEqual(first);
      expect(heldFor(request)).toMatchObject([{ id: first.paymentId }]);
      const [capture, refund] = [move(first.paymentId), move(first.paymentId, 2000)];
      expect(await twice(() => provider.capture(capture))).toMatchObject([
        { kind: 'done' },
        { kind: 'done' },
      ]);
      expect(await twice(() => provider.refund(refund))).toMatchObject([{ kind: 'done' }, { kind: 'done' }]);
      expect(stripe.account.intent(first.paymentId)).toMatchObject({
        amount_received: 2500,
        refunds: [{ amount: 2000 }],
      });
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

describe('refunds', () => {
  test('a small refund under a stuck key waits for that key to expire', async () => {
    const refund = move(await captured(), 500);
    stripe.inject('refund', 'error');
    await expect(provider.refund(refund)).rejects.toThrow(OutcomeUnknown);
    await expect(provider.refund(refund)).rejects.toThrow(OutcomeUnknown);
    stripe.age(DAY + 1);
    expect((await provider.refund(refund)).kind).toBe('done');
    expect(stripe.account.intent(refund.paymentId).refunds).toHaveLength(1);
  });

  test('a refund is found again after its key has expired, behind a page of others', async () => {
    const refund = move(await captured(), 500);
    const first = await provider.refund(refund);
    for (let others = 0; others < 10; others++) stripe.dashboard.refund(refund.paymentId, 1);
    stripe.age(DAY + 1);
    expect(await provider.refund(refund)).toEqual(first);
    expect((await provider.lookUp(refund.paymentId)).refunds).toHaveLength(11);
  });

  test('a pending refund counts until it fails', async () => {
    const paymentId = await captured();
    const refund = move(paymentId);
    stripe.account.refundStatus = 'pending';
    const { reference } = await provider.refund(refund);
    expect((await provider.lookUp(paymentId)).status).toBe('refunded');
    stripe.failRefund(paymentId, reference);
    expect(await readingOf('refund.failed')).toMatchObject({ paymentId });
    expect(await provider.lookUp(paymentId)).toMatchObject({ status: 'captured', refunds: [] });
    expect(await provider.refund(refund)).toEqual({
      kind: 'refused',
      reason: expect.stringContaining('canceled_card'),
    });
  });
});

describe("changes on Stripe's side", () => {
  test('an expired authorization is voided and cannot be captured', async () => {
    const paymentId = await authorized();
    stripe.expireAuthorization(paymentId);
    expect(await readingOf('payment_intent.canceled')).toMatchObject({ paymentId });
    expect((await provider.lookUp(paymentId)).status).toBe('voided');
    expect((await provider.capture(move(paymentId))).kind).toBe('refused');
  });

  test.each([
    ['under_review', 'open'],
    ['won', 'won'],
    ['warning_closed', 'won'],
    ['lost', 'lost'],
  ])('a dispute that is %s reads as %s', async (given, status) => {
    const id = await captured();
    stripe.dashboard.dispute(id, given);
    expect((await provider.lookUp(id)).dispute).toMatchObject({ status, amount: 2500 });
  });

  test("the account's other payments are left alone", async () => {
    const other = stripe.account.create({
      amount: 900,
      currency: 'usd',
      capture_method: 'manual',
      metadata: {},
    });
    stripe.account.confirm(other, { tokenId: stripe.grantToken() });
    expect(await readingOf('payment_intent.amount_capturable_updated')).toEqual({ kind: 'irrelevant' });
    expect(await provider.lookUp(other.id)).toBeUndefined();
    expect((await provider.void(move(other.id))).kind).toBe('refused');
    expect(await collect(provider.list(0))).toEqual([]);
  });
});

describe('amounts', () => {
  test.each([
    ['JPY', 500, 500],
    ['HUF', 17_550, 17_550],
    ['KWD', 5120, 5120],
    ['ISK', 500, 50_000],
    ['MGA', 500_000, 5000],
  ])('%s %d is %d to Stripe', async (currency, amount, sent) => {
    const { paymentId } = await provider.authorize(
      newAttempt({ currency: currency.toLowerCase() }, { amount, currency }),
    );
    await provider.capture({ ...move(paymentId, amount), currency });
    await provider.refund({ ...move(paymentId, amount), currency });
    expect(stripe.account.intent(paymentId)).toMatchObject({
      amount_received: sent,
      refunds: [{ amount: sent }],
    });
    expect(await provider.lookUp(paymentId)).toMatchObject({
      amount,
      currency,
      captured: amount,
      refunds: [{ amount }],
    });
  });

  test.each([
    ['MGA', 500_050],
    ['UGX', 5000],
    ['USD', 49],
  ])('%s %d is declined, never rounded', async (currency, amount) => {
    const request = newAttempt({ currency: currency.toLowerCase() }, { amount, currency });
    expect(await provider.authorize(request)).toMatchObject({ decline: { code: 'amount_not_accepted' } });
    expect(stripe.account.intents).toEqual([]);
  });

  test('whatever is sent converts back exactly', () => {
    const currencies = fc.constantFrom('USD', 'JPY', 'KWD', 'ISK', 'MGA', 'IQD');
    const property = fc.property(fc.maxSafeNat(), currencies, (amount, currency) => {
      const sent = toStripeAmount(amount, currency);
      return sent === undefined || fromStripeAmount(sent, currency) === amount;
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
