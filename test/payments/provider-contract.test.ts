import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { StripeProvider, stripeClient } from '../../src/payments/stripe/stripe-provider.ts';
import { randomId } from '../../src/secrets/tokens.ts';
import {
  attempt,
  collect,
  eventually,
  freshProof,
  move,
  RETURN_URL,
  startReceiver,
  submitChallenge,
} from './helpers.ts';
import { CARDS, startSandbox } from './sandbox-harness.ts';
import { startStripeStandIn } from './stripe-stand-in/stand-in.ts';

const STRIPE_CARDS = {
  approved: 'pm_card_visa',
  declined: 'pm_card_chargeDeclined',
  insufficient_funds: 'pm_card_chargeDeclinedInsufficientFunds',
  expired: 'pm_card_chargeDeclinedExpiredCard',
  risky: 'pm_card_riskLevelElevated',
  challenged: 'pm_card_threeDSecure2Required',
};

async function onSandbox(eventsUrl) {
  const sandbox = await startSandbox(eventsUrl);
  const fromDashboard = (action) => (id, amount?) =>
    sandbox.call('POST', `/v1/payment_intents/${id}/${action}`, { amount });
  return {
    provider: sandbox.provider(),
    grant: (checkoutId, card, limits) => sandbox.tokenise(checkoutId, limits, CARDS[card]),
    dashboard: {
      refund: fromDashboard('refund'),
      cancel: fromDashboard('void'),
      dispute: fromDashboard('dispute'),
    },
    close: sandbox.close,
  };
}

function onStripe(connection) {
  const options = { webhookSecret: 'unused', merchantId: 'demo', timeoutMs: 30_000, ...connection };
  const { grantedTokens } = stripeClient(options).testHelpers.sharedPayment;
  return {
    provider: new StripeProvider(options),
    async grant(_checkoutId, card, limits) {
      const usage_limits = {
        currency: 'usd',
        max_amount: 2500,
        expires_at: Math.floor(Date.now() / 1000) + 3600,
        ...limits,
      };
      return (await grantedTokens.create({ payment_method: STRIPE_CARDS[card], usage_limits })).id;
    },
  };
}

async function onStandIn(webhookUrl) {
  const { url, secretKey, webhookSecret, dashboard, close } = await startStripeStandIn({ webhookUrl });
  return { ...onStripe({ secretKey, webhookSecret, apiUrl: url }), dashboard, close };
}

function onTestMode() {
  const secretKey = process.env.STRIPE_TEST_KEY;
  if (!/^[sr]k_test_/.test(secretKey)) throw new Error('STRIPE_TEST_KEY must be a test-mode key');
  return onStripe({ secretKey });
}

const targets = [
  { name: 'the sandbox PSP', start: onSandbox, isLocal: true },
  { name: 'the Stripe stand-in', start: onStandIn, isLocal: true },
  ...(process.env.STRIPE_TEST_KEY ? [{ name: "Stripe's test mode", start: onTestMode, isLocal: false }] : []),
];

describe.each(targets)('the provider contract on $name', ({ start, isLocal }) => {
  let receiver, psp, provider;
  beforeAll(async () => {
    receiver = await startReceiver();
    psp = await start(receiver.url);
    provider = psp.provider;
  });
  afterAll(async () => {
    await psp.close?.();
    await receiver.close();
  });

  async function pay(card = 'approved', limits = {}) {
    const checkoutId = randomId('cs');
    const request = attempt(checkoutId, await psp.grant(checkoutId, card, limits));
    const result = await provider.authorize(request);
    return { request, result, id: result.paymentId };
  }

  async function payAndCapture() {
    const paid = await pay();
    expect(await provider.capture(move(paid.id))).toMatchObject({ kind: 'done' });
    return paid;
  }

  const statusOf = async (id) => (await provider.lookUp(id)).status;

  test('tells of the card: the same fingerprint for the same card, declined or not, and its risk', async () => {
    const cards = [];
    for (const card of ['approved', 'approved', 'declined', 'risky'])
      cards.push((await pay(card)).result.card);
    expect(cards.map(({ fingerprint }) => typeof fingerprint)).toEqual(Array(4).fill('string'));
    expect(new Set(cards.map(({ fingerprint }) => fingerprint)).size).toBe(3);
    expect(cards[0]).toMatchObject({ providerRisk: 'normal', passed3ds: false });
    expect(cards[3].providerRisk).toBe('elevated');
  });

  (isLocal ? test : test.skip)('challenges a good card when asked to', async () => {
    const checkoutId = randomId('cs');
    const request = attempt(checkoutId, await psp.grant(checkoutId, 'approved', {}));
    const { kind, paymentId } = await provider.authorize({ ...request, wantsChallenge: true });
    expect(kind).toBe('challenged');
    expect(await provider.authenticate({ key: 'proof', paymentId, proof: freshProof() })).toMatchObject({
      kind: 'approved',
      card: { passed3ds: true },
    });
  });

  test('authorizes without capturing, once for a key', async () => {
    const { request, result, id } = await pay();
    expect(result).toMatchObject({ kind: 'approved', paymentId: id });
    expect(await provider.authorize(request)).toEqual(result);
    expect(await provider.lookUp(id)).toEqual({
      id,
      checkoutId: request.checkoutId,
      status: 'authorized',
      card: result.card,
      amount: 2500,
      currency: 'USD',
      captured: 0,
      refunds: [],
      createdAt: expect.any(Number),
    });
  });

  test('finds an attempt at once, and only under its own key', async () => {
    const { request, id } = await pay();
    expect(await provider.findAttempt(request.checkoutId, request.key)).toMatchObject({
      id,
      status: 'authorized',
    });
    expect(await provider.findAttempt(request.checkoutId, 'another')).toBeUndefined();
    expect(await provider.lookUp('pi_unknown')).toBeUndefined();
  });

  test.each([
    ['declined', {}, 'card_declined'],
    ['insufficient_funds', {}, 'insufficient_funds'],
    ['expired', {}, 'card_expired'],
    ['approved', { max_amount: 2499 }, 'allowance_exceeded'],
    ['approved', { currency: 'eur' }, 'amount_not_accepted'],
  ])('declines the %s card with limits %j as %s, each time it is asked', async (card, limits, code) => {
    const { request, result } = await pay(card, limits);
    expect(result).toMatchObject({ kind: 'declined', decline: { code } });
    expect(result.decline.detail).not.toContain(request.token);
    expect(await provider.authorize(request)).toEqual(result);
  });

  test.each(['vt_nonsense', 'spt_nonsense', '', '../../v1/refunds'])(
    'declines the token %j',
    async (token) => {
      expect(await provider.authorize(attempt('cs_1', token))).toEqual({
        kind: 'declined',
        decline: { code: 'token_invalid', detail: expect.any(String) },
      });
    },
  );

  test('declines a spent token', async () => {
    const { request } = await payAndCapture();
    expect(await provider.authorize({ ...request, key: randomId('key') })).toMatchObject({
      decline: { code: 'token_used' },
    });
  });

  test('captures once, under any key, and then refuses a void', async () => {
    const { id } = await pay();
    expect(await provider.capture(move(id, 2501))).toMatchObject({ kind: 'refused' });
    const capture = move(id);
    for (const request of [capture, capture, move(id)])
      expect((await provider.capture(request)).kind).toBe('done');
    expect(await provider.void(move(id))).toMatchObject({ kind: 'refused' });
    expect(await provider.lookUp(id)).toMatchObject({ status: 'captured', captured: 2500 });
  });

  test('voids under any key, and then refuses a capture or refund', async () => {
    const { id } = await pay();
    for (const request of [move(id), move(id)]) expect((await provider.void(request)).kind).toBe('done');
    expect((await provider.capture(move(id))).kind).toBe('refused');
    expect((await provider.refund(move(id))).kind).toBe('refused');
    expect(await provider.lookUp(id)).toMatchObject({ status: 'voided', captured: 0, refunds: [] });
  });

  test('counts the void of a declined payment as done', async () => {
    const { id } = await pay('declined');
    expect((await provider.void(move(id))).kind).toBe('done');
    expect(await provider.lookUp(id)).toMatchObject({
      status: 'declined',
      decline: { code: 'card_declined' },
    });
  });

  test.each(['capture', 'void', 'refund'])('refuses to %s an unknown payment', async (action) => {
    expect((await provider[action](move('pi_unknown'))).kind).toBe('refused');
  });

  test('refunds once for a key, and never more than was captured', async () => {
    const { id } = await payAndCapture();
    const part = move(id, 1000);
    const first = await provider.refund(part);
    expect(await provider.refund(part)).toEqual(first);
    expect(await provider.lookUp(id)).toMatchObject({
      status: 'captured',
      refunds: [{ id: first.reference, key: part.key, amount: 1000 }],
    });
    expect((await provider.refund(move(id, 1501))).kind).toBe('refused');
    expect((await provider.refund(move(id, 1500))).kind).toBe('done');
    expect(await provider.lookUp(id)).toMatchObject({
      status: 'refunded',
      refunds: [{ amount: 1000 }, { amount: 1500 }],
    });
  });

  test('holds a token during its challenge, and frees it when the challenge is voided', async () => {
    const { request, result, id } = await pay('challenged');
    const again = () => provider.authorize({ ...request, key: randomId('key') });
    expect(result).toMatchObject({ kind: 'challenged', challenge: { network: 'visa' } });
    expect((await provider.capture(move(id))).kind).toBe('refused');
    expect(await again()).toMatchObject({ decline: { code: 'token_used' } });
    expect((await provider.void(move(id))).kind).toBe('done');
    expect(
      (await provider.authenticate({ key: randomId('key'), paymentId: id, proof: freshProof() })).kind,
    ).toBe('declined');
    expect((await again()).kind).toBe('challenged');
  });

  test("takes an agent's 3DS result, and repeats its answer", async () => {
    const { id } = await pay('challenged');
    const request = { key: randomId('key'), paymentId: id, proof: freshProof() };
    expect(await provider.authenticate(request)).toMatchObject({ kind: 'approved', paymentId: id });
    expect(await provider.authenticate(request)).toMatchObject({ kind: 'approved', paymentId: id });
    expect(await statusOf(id)).toBe('authorized');
  });

  test('declines a malformed 3DS result for good', async () => {
    const { id } = await pay('challenged');
    for (const proof of [{ ...freshProof(), cryptogram: '!' }, freshProof()]) {
      expect(await provider.authenticate({ key: randomId('key'), paymentId: id, proof })).toMatchObject({
        kind: 'declined',
        decline: { code: 'authentication_failed' },
      });
    }
    expect(await statusOf(id)).toBe('declined');
  });

  // These need a browser, the dashboard or a public webhook URL, or would make many payments.
  if (!isLocal) return;

  const isAbout =
    (id) =>
    ({ body, headers }) =>
      provider.readEvent(String(body), headers).paymentId === id;
  async function eventAfter(id, change) {
    const seen = receiver.received.length;
    await change();
    return eventually(() => receiver.received.slice(seen).find(isAbout(id)));
  }

  test.each([
    ['pass', { status: 'authorized' }],
    ['fail', { status: 'declined', decline: { code: 'authentication_failed' } }],
  ])('reports a %s on the challenge page', async (choice, expected) => {
    const { result, id } = await pay('challenged');
    await eventAfter(id, async () => {
      const response = await submitChallenge(result.challenge.url, choice);
      expect(response.headers.get('location')).toContain(RETURN_URL);
    });
    expect(await provider.lookUp(id)).toMatchObject(expected);
  });

  test('reports what is done in the dashboard', async () => {
    const held = await pay();
    await eventAfter(held.id, () => psp.dashboard.cancel(held.id));
    expect(await statusOf(held.id)).toBe('voided');

    const { id } = await payAndCapture();
    await eventAfter(id, () => psp.dashboard.refund(id, 300));
    expect((await provider.lookUp(id)).refunds).toEqual([{ id: expect.any(String), amount: 300 }]);
    await eventAfter(id, () => psp.dashboard.dispute(id));
    expect((await provider.lookUp(id)).dispute).toMatchObject({ status: 'open' });
    expect((await provider.refund(move(id, 100))).kind).toBe('refused');
  });

  test('refuses an event that is altered, unsigned or old', async () => {
    const { id } = await pay();
    const { body, headers } = await eventAfter(id, () => psp.dashboard.cancel(id));
    expect(provider.readEvent(`${body} `, headers).kind).toBe('forged');
    expect(provider.readEvent(String(body), {}).kind).toBe('forged');
    const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 302_000);
    const late = provider.readEvent(String(body), headers);
    clock.mockRestore();
    expect(late.kind).toBe('forged');
  });

  test('lists every payment since a time, across pages', async () => {
    const since = Date.now();
    const ids = (await Promise.all(Array.from({ length: 105 }, () => pay()))).map(({ id }) => id);
    const listed = (await collect(provider.list(since))).map(({ id }) => id);
    expect(listed.filter((id) => ids.includes(id)).sort()).toEqual(ids.sort());
    expect(await collect(provider.list(Date.now() + 60_000))).toEqual([]);
  });
});
