import { randomUUID } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import { eventually } from '../support/processes.ts';
import { answerChallenge, SHIPPING, UCP_BUYERS, type UcpBuyer } from '../support/ucp-buyers.ts';
import { AUGUST, errorsIn, EVERY_BINDING, TRANSPORTS, useUcpShop } from './fixture.ts';

const ucp = useUcpShop({
  checkout: { answerWithin: '60s' },
  discounts: [{ code: 'THREE', type: 'fixed', amount: 5, maxUses: 3 }],
});

const everyBuyer = () => Promise.all(EVERY_BINDING.map(([version, by]) => ucp.buyer(version, by)));

/** One agent on all three transports. */
async function oneAgent(at = ucp) {
  const { keys } = await at.buyer(AUGUST);
  return TRANSPORTS.map((by) => new UCP_BUYERS[by](keys));
}

async function readyToPay(buyer: UcpBuyer, product: string, fields = {}, card?: string) {
  const session = await buyer.open(product, { fulfillment: SHIPPING, ...fields });
  const token = await buyer.tokenize(session, card);
  return { session, token, pay: () => buyer.complete(session, token) };
}

/** A busy machine may answer "in progress" first. */
const settled = (buyer: UcpBuyer, id: string) =>
  eventually(async () => {
    const session = await buyer.get(id);
    return session.state !== 'in_progress' && session;
  });

async function expectOnePurchase(id: string, total: number, { shop } = ucp) {
  await eventually(async () => (await shop.paymentsOf(id)).some(({ status }) => status === 'captured'));
  const live = (await shop.paymentsOf(id)).filter(({ status }) => status !== 'voided');
  expect([live, await shop.ordersOf(id)]).toMatchObject([[{ amount: total }], [{ total }]]);
}

test('UCP buyers of every kind and ACP buyers race for the last units', async () => {
  const { shop } = ucp;
  const product = await shop.addProduct({ stock: 5 });
  const buyers = await everyBuyer();
  const overAcp = async () => {
    const session = await shop.open(product);
    const token = await shop.buyer.tokenize(session);
    return { session, pay: () => shop.buyer.complete(session.id, token) };
  };
  const racers = await Promise.all(
    buyers.flatMap((buyer, at) => [readyToPay(buyer, product), ...(at % 2 ? [overAcp()] : [])]),
  );
  await Promise.all(racers.map(({ pay }) => pay()));

  await eventually(async () => (await shop.stockOf(product)).stock === 0);
  expect(await shop.stockOf(product)).toEqual({ stock: 0, reserved: 0 });
  expect((await Promise.all(racers.map(({ session }) => shop.ordersOf(session.id)))).flat()).toHaveLength(5);
  expect((await Promise.all(racers.map(({ session }) => shop.paymentsOf(session.id)))).flat()).toHaveLength(
    5,
  );
});

test("a code's use limit holds, and nobody pays a total that they did not see", async () => {
  const product = await ucp.shop.addProduct({ stock: 100 });
  const buyers = await everyBuyer();
  const racers = await Promise.all(
    buyers.map((buyer) => readyToPay(buyer, product, { discounts: { codes: ['three'] } })),
  );
  await Promise.all(racers.map(({ pay }) => pay()));
  const ends = await Promise.all(racers.map(({ session }, at) => settled(buyers[at], session.id)));

  expect(ends.filter(({ state }) => state === 'completed')).toHaveLength(3);
  for (const { id, state, checkout } of ends) {
    if (state === 'completed') await expectOnePurchase(id, racers[0].session.total);
    else expect([errorsIn(checkout)[0].code, await ucp.shop.paymentsOf(id)]).toEqual(['total_changed', []]);
  }
});

test('creates with one key, on all transports at once, open one checkout', async () => {
  const [agent, key] = [await oneAgent(), randomUUID()];
  const sessions = await Promise.all([...agent, ...agent].map((buyer) => buyer.open('mug', {}, key)));
  expect(new Set(sessions.map(({ id }) => id)).size).toBe(1);
});

test('completes with different tokens, on all transports at once, charge once', async () => {
  const agent = await oneAgent();
  const { session } = await readyToPay(agent[0], 'mug');
  const tokens = await Promise.all([...agent, ...agent].map((buyer) => buyer.tokenize(session)));
  await Promise.all(tokens.map((token, at) => agent[at % 3].complete(session, token)));
  await expectOnePurchase(session.id, session.total);
});

test('a complete that races a cancel and an update pays the total seen, or nothing', async () => {
  const agent = await oneAgent();
  for (let round = 0; round < 6; round++) {
    const [first, second, third] = [0, 1, 2].map((at) => agent[(at + round) % 3]);
    const { session, pay } = await readyToPay(first, 'mug');
    const more = { line_items: [{ item: { id: 'mug' }, quantity: 2 }], fulfillment: SHIPPING };
    const calls = [pay, () => second.cancel(session), () => third.update(session, more)];
    await Promise.allSettled(calls.map((_call, at) => calls[(at + round) % 3]()));
    const { state } = await settled(first, session.id);
    if (state === 'completed') await expectOnePurchase(session.id, session.total);
    else expect([state, await ucp.shop.paymentsOf(session.id)]).toEqual(['canceled', []]);
  }
});

test("the buyer's answer to 3DS and the agent's retries charge once", async () => {
  const agent = await oneAgent();
  const { session, token, pay } = await readyToPay(agent[0], 'mug', {}, SANDBOX_CARDS['3ds']);
  const challenged = await pay();
  await Promise.all([answerChallenge(challenged), ...agent.map((buyer) => buyer.complete(session, token))]);
  await expectOnePurchase(session.id, session.total);
});

describe('in a shop that answers soon', () => {
  const impatient = useUcpShop({ checkout: { answerWithin: '2s' } });

  test('while a payment is unknown the checkout is in progress, and an update changes nothing', async () => {
    const [rest, mcp] = await oneAgent(impatient);
    const { session, pay } = await eventually(() => readyToPay(rest, 'mug'));
    await impatient.shop.setFaults({ error_rate: 1 });
    expect((await eventually(pay)).state).toBe('in_progress');
    const { checkout, total } = await eventually(() => mcp.update(session, {}));
    expect([checkout.status, total]).toEqual(['complete_in_progress', session.total]);
    expect(errorsIn(checkout)).toMatchObject([{ code: 'complete_in_progress', severity: 'recoverable' }]);
    await impatient.shop.setFaults();
    await expectOnePurchase(session.id, session.total, impatient);
  });
});
