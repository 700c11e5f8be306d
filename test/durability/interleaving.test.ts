import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { passedAuthentication, SANDBOX_CARDS, totalOf } from '../../src/client/acp-buyer.ts';
import { eventually } from '../support/processes.ts';
import { DevShop } from '../support/shop.ts';

const [EXPIRY_MS, CHALLENGE_MS] = [3000, 1000];
const [READY, CHALLENGED, COMPLETED, CANCELED] = [
  'ready_for_payment',
  'authentication_required',
  'completed',
  'canceled',
];

let shop;

beforeAll(async () => {
  const checkout = {
    expiresAfter: `${EXPIRY_MS}ms`,
    challengeExpiresAfter: `${CHALLENGE_MS}ms`,
    answerWithin: '60s',
  };
  shop = await DevShop.start({ checkout });
});
afterAll(() => shop.close());

const action = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({ kind: fc.constant('update'), quantity: fc.integer({ min: 1, max: 3 }) }),
  },
  {
    weight: 6,
    arbitrary: fc.record({
      kind: fc.constant('complete'),
      card: fc.constantFrom('3ds', '3ds', '3ds', 'declined', 'approved'),
    }),
  },
  {
    weight: 5,
    arbitrary: fc.record({ kind: fc.constant('answer'), passes: fc.boolean(), onPage: fc.boolean() }),
  },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant('cancel') }) },
  {
    weight: 2,
    arbitrary: fc.record({ kind: fc.constant('wait'), ms: fc.constantFrom(CHALLENGE_MS, EXPIRY_MS / 2) }),
  },
);

/** The model: the statuses that an action may leave a checkout in, if no timer fires. */
function modelled({ status, quantity }, step) {
  if (status === COMPLETED || status === CANCELED) return [status];
  switch (step.kind) {
    case 'update':
      return [step.quantity === quantity ? status : READY];
    case 'complete':
      return [{ approved: COMPLETED, declined: READY, '3ds': CHALLENGED }[step.card]];
    case 'answer':
      return [status === CHALLENGED && step.passes ? COMPLETED : READY];
    case 'cancel':
      return [CANCELED];
    case 'wait':
      return [status];
  }
}

class Run {
  replies = [];

  async open() {
    this.item = await shop.addProduct({ stock: 3 });
    this.openedAt = Date.now();
    this.session = await shop.open(this.item);
  }

  get state() {
    return { status: this.session.status, quantity: this.session.line_items[0].item.quantity };
  }

  async perform(step) {
    const { buyer } = shop;
    const { session, challenge } = this;
    const { id } = session;
    if (step.kind === 'wait') return sleep(step.ms);
    if (step.kind === 'cancel') return this.replies.push(await buyer.cancel(id));
    if (step.kind === 'update') {
      return this.replies.push(
        await buyer.update(id, { items: [{ id: this.item, quantity: step.quantity }] }),
      );
    }
    if (step.kind === 'complete') {
      // The allowance covers any total, so that only Evertill stands between the buyer and a wrong charge.
      const token = await buyer.tokenize(session, SANDBOX_CARDS[step.card], { max_amount: 1e6 });
      const sentAt = Date.now();
      const reply = await buyer.complete(id, token);
      const url = reply.body.status === CHALLENGED && /http\S+$/.exec(reply.body.messages[0].content)[0];
      if (url) this.challenge = { token, url, sentAt };
      return this.replies.push(reply);
    }
    if (session.status !== CHALLENGED || !challenge) return;
    if (step.onPage) {
      const body = new URLSearchParams({ result: step.passes ? 'pass' : 'fail' });
      await fetch(challenge.url, { method: 'POST', body, redirect: 'manual' });
      return eventually(async () => !JSON.stringify((await buyer.get(id)).body).includes(challenge.url));
    }
    const result = step.passes ? passedAuthentication() : { outcome: 'failed' };
    this.replies.push(await buyer.complete(id, challenge.token, { authentication_result: result }));
  }

  read() {
    return eventually(async () => {
      this.session = (await shop.buyer.get(this.session.id)).body;
      return this.session.status !== 'in_progress';
    });
  }

  /** A timer may explain a status only once its time has come. */
  timerStatuses(before) {
    if (before === COMPLETED || before === CANCELED) return [];
    const isPast = (since, ms) => Date.now() >= since + ms;
    return [
      ...(isPast(this.openedAt, EXPIRY_MS) ? [CANCELED] : []),
      ...(this.challenge && isPast(this.challenge.sentAt, CHALLENGE_MS)
        ? [READY, ...(before === CHALLENGED ? [CHALLENGED] : [])]
        : []),
    ];
  }
}

async function play({ inTurn, atOnce }) {
  const run = new Run();
  await run.open();
  for (const step of inTurn) {
    const before = run.state;
    await run.perform(step);
    await run.read();
    expect([...modelled(before, step), ...run.timerStatuses(before.status)]).toContain(run.state.status);
  }
  await Promise.all(atOnce.map((step) => run.perform(step)));
  await eventually(async () => (await run.read()) && [COMPLETED, CANCELED].includes(run.state.status));

  const { id } = run.session;
  const { status, quantity } = run.state;
  const sold = status === COMPLETED ? [totalOf(run.session)] : [];
  const payments = await eventually(async () => {
    const all = await shop.paymentsOf(id);
    return all.every((payment) => ['captured', 'voided', 'declined'].includes(payment.status)) && all;
  });
  expect(payments.filter((payment) => payment.status === 'captured').map(({ amount }) => amount)).toEqual(
    sold,
  );
  expect((await shop.ordersOf(id)).map(({ total }) => total)).toEqual(sold);
  expect(await shop.stockOf(run.item)).toEqual({ stock: 3 - sold.length * quantity, reserved: 0 });
  for (const reply of run.replies) {
    expect(reply.status).toBeLessThan(500);
    // An ending, once answered, is the ending.
    if ([COMPLETED, CANCELED].includes(reply.body.status)) expect(reply.body.status).toBe(status);
  }
  return status;
}

test('however updates, completes, cancels, 3DS results and timers interleave, the guarantees hold', async () => {
  const steps = (maxLength) => fc.array(action, { minLength: 1, maxLength });
  const scenario = fc.record({ inTurn: steps(6), atOnce: steps(4) });
  const endings = [];
  // Twenty checkouts to a run, since each must outlive its timers.
  const property = fc.asyncProperty(
    fc.array(scenario, { minLength: 20, maxLength: 20 }),
    async (scenarios) => {
      endings.push(...(await Promise.all(scenarios.map(play))));
    },
  );
  await fc.assert(property, { seed: 20260116, numRuns: 3, endOnFailure: true });
  expect(new Set(endings)).toEqual(new Set([COMPLETED, CANCELED]));
});
