import { readFile } from 'node:fs/promises';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { SAMPLE_ADDRESS, totalOf } from '../../src/client/acp-buyer.ts';
import { eventually, ROOT } from '../support/processes.ts';
import { type Fault, type ShopService, startShopService } from '../support/shop-service.ts';
import { DevShop, type Json } from '../support/shop.ts';

const EXAMPLE = `${ROOT}examples/own-systems`;

let service: ShopService;
let shop: DevShop;

beforeAll(async () => {
  service = await startShopService();
  const example = parse(await readFile(`${EXAMPLE}/shop.yaml`, 'utf8'));
  expect(Object.keys(example.systems).sort()).toEqual(Object.keys(service.systems).sort());
  const settings = {
    ...example,
    catalog: `${EXAMPLE}/${example.catalog}`,
    systems: { ...service.systems, orderTimeout: '1s' },
    checkout: { answerWithin: '30s' },
    webhooks: { firstRetryAfter: '100ms' },
  };
  shop = await DevShop.start(settings, service.env);
});
afterEach(() => void (service.fault = () => undefined));
afterAll(() => Promise.all([shop?.close(), service?.close()]));

/** The catalog's own price and stock are wrong on purpose. */
async function addProduct(fields = {}) {
  const id = await shop.addProduct({ price: 1, stock: 0 });
  await service.setProduct(id, { price: '20.00', stock: 10, ...fields });
  return id;
}

const fail = (name: string, fault: Fault) =>
  (service.fault = ({ system }) => (system === name ? fault : undefined));
const recordsOf = async ({ id }: Json) => (await service.orders()).filter((each) => each.id === id);
const callsAbout = ({ id }: Json) => service.calls.filter(({ question }) => question.order?.id === id);
const recordBecomes = (order: Json, status: string) =>
  eventually(async () => (await recordsOf(order))[0]?.status === status);
const explain = async (id: string) => JSON.parse((await shop.run('explain', id, '--json')).stdout);
const amountOf = ({ totals }: Json, type: string) => totals.find((each) => each.type === type)?.amount;

test("a purchase has the shop's price, shipping and tax, and reaches its order system", async () => {
  const order = await shop.buy('kettle', 2);
  expect(order.totals).toMatchObject({ subtotal: 8500, fulfillment: 499, tax: 616, total: 9615 });
  await shop.paymentsBecome(order.checkout_session_id, 'captured');
  await recordBecomes(order, 'open');
  expect(await recordsOf(order)).toMatchObject([{ total: 9615, lines: [{ sku: 'KETTLE', quantity: 2 }] }]);
  expect(await service.stockOf('kettle')).toBe(18);
});

test('shipping quoted as "4.99" reaches a 2025-09-29 agent as 499, with no null dates', async () => {
  const options = [{ id: 'post', title: 'Post', price: '4.99', days: null, carrier: null }];
  fail('shipping', { body: JSON.stringify({ options }) });
  const request = { items: [{ id: 'kettle', quantity: 1 }], fulfillment_address: SAMPLE_ADDRESS };
  const { body } = await shop.buyer.shop.send<Json>('POST', '/checkout_sessions', request, {
    'API-Version': '2025-09-29',
  });
  expect(body.fulfillment_options).toMatchObject([{ id: 'post', subtotal: 499 }]);
  expect(JSON.stringify(body)).not.toContain('null');
});

test('the service refuses a call that Evertill did not sign', async () => {
  const headers = { 'Evertill-Signature': `t=${Math.floor(Date.now() / 1000)},v1=${'0'.repeat(64)}` };
  const reply = await fetch(`${service.url}/hooks/stock`, { method: 'POST', headers, body: '{"items":[]}' });
  expect(reply.status).toBe(401);
});

test('a price that the shop changes before payment is shown, and not charged', async () => {
  const item = await addProduct();
  const session = await shop.open(item);
  await service.setProduct(item, { price: '25.00', stock: 10 });
  const { body } = await shop.buyer.complete(session.id, await shop.buyer.tokenize(session));
  expect([body.status, totalOf(body)]).toEqual(['ready_for_payment', 2500 + 499 + 181]);
  expect(await shop.paymentsOf(session.id)).toEqual([]);
});

test('a cart is priced by the same systems, and is not saved when one fails', async () => {
  const item = await addProduct({ price: '12.34' });
  const headers = { 'API-Version': '2026-04-17', 'Idempotency-Key': item };
  const create = () => shop.buyer.shop.send<Json>('POST', '/carts', { line_items: [{ id: item }] }, headers);
  fail('stock', { status: 500 });
  expect((await create()).status).toBe(503);
  service.fault = () => undefined;
  const { status, body, headers: answered } = await create();
  expect([status, amountOf(body, 'total'), answered['idempotent-replayed']]).toEqual([201, 1234, undefined]);
});

describe('a quote that fails', () => {
  test.each<[string, Fault, string]>([
    ['tax', 'hang', 'no answer within 2000 ms'],
    ['tax', { body: '{"lines":[],"shipping":0}' }, 'lines: Expected 1, one for each line'],
    ['shipping', { body: '<html>' }, 'its answer is not JSON'],
    ['stock', { status: 500 }, 'it answered 500'],
  ])('(%s, %j) charges nothing, is explained, and can be sent again', async (system, fault, cause) => {
    const item = await addProduct();
    const session = await shop.open(item);
    const token = await shop.buyer.tokenize(session);
    const complete = () => shop.buyer.complete(session.id, token, {}, session.id);

    fail(system, fault);
    const refused = await complete();
    expect([refused.status, refused.headers['retry-after']]).toEqual([503, '1']);
    expect(JSON.stringify(refused.body)).not.toContain(cause);
    expect(await shop.paymentsOf(session.id)).toEqual([]);
    expect((await shop.stockOf(item)).reserved).toBe(0);
    const { text } = (await explain(session.id)).cause;
    expect(text).toContain(`The shop's ${system} system failed`);
    expect(text).toContain(cause);
    expect(await readFile(`${shop.data}/evertill.log`, 'utf8')).toContain(cause);

    service.fault = () => undefined;
    const { body } = await complete();
    expect([body.status, amountOf(body, 'tax')]).toEqual(['completed', 145]);
  });

  test('holds no transaction open while it waits', async () => {
    const session = await shop.open(await addProduct());
    const token = await shop.buyer.tokenize(session);
    // This write could not finish before the hook answers, if the hook were called in a transaction.
    service.fault = () => shop.addProduct().then(() => undefined);
    expect((await shop.buyer.complete(session.id, token)).body.status).toBe('completed');
  });
});

describe("the shop's stock", () => {
  test('is not oversold to buyers who race, while its count knows of none of their orders', async () => {
    const item = await addProduct({ stock: 3 });
    const sessions = await Promise.all(Array.from({ length: 6 }, () => shop.open(item)));
    fail('orders', { status: 503 });
    const buy = async (session) =>
      (await shop.buyer.complete(session.id, await shop.buyer.tokenize(session))).body;
    const answers = await Promise.all(sessions.slice(1).map(buy));
    answers.push(await buy(sessions[0]));
    expect(answers.filter(({ status }) => status === 'completed')).toHaveLength(3);
    expect(await service.stockOf(item)).toBe(3);

    service.fault = () => undefined;
    await eventually(async () => (await service.stockOf(item)) === 0);
    await service.setProduct(item, { price: '20.00', stock: 2 });
    await eventually(async () => (await shop.open(item, 2)).status === 'ready_for_payment');
    expect((await shop.open(item, 3)).status).toBe('not_ready_for_payment');
  });

  test('is not oversold when an order is accepted while an older count is on its way', async () => {
    const item = await addProduct({ stock: 1 });
    const first = await shop.open(item);
    const staleCount = JSON.stringify({ items: [{ productId: item, price: '20.00', stock: 1 }] });
    fail('orders', { status: 503 });
    const { order } = (await shop.buyer.complete(first.id, await shop.buyer.tokenize(first))).body;
    const isPending = async () =>
      JSON.stringify((await shop.admin.get('/webhooks?status=pending')).body).includes(order.id);
    service.fault = async ({ system }) => {
      if (system !== 'stock') return { status: 503 };
      service.fault = () => undefined;
      await eventually(async () => !(await isPending()));
      return { body: staleCount };
    };
    expect((await shop.open(item)).status).toBe('not_ready_for_payment');
  });
});

describe('hand-over', () => {
  test('makes one order and one charge when the shop records the order and then stalls', async () => {
    const session = await shop.open(await addProduct());
    const token = await shop.buyer.tokenize(session);
    fail('orders', 'lost');
    const { order } = (await shop.buyer.complete(session.id, token, {}, 'first')).body;
    await eventually(() => callsAbout(order).length >= 2);
    expect((await shop.buyer.complete(session.id, token, {}, 'first')).body.order).toEqual(order);
    await shop.buyer.complete(session.id, await shop.buyer.tokenize(session), {}, 'second');

    expect(new Set(callsAbout(order).map(({ headers }) => headers['idempotency-key']))).toEqual(
      new Set([order.id]),
    );
    expect(await recordsOf(order)).toMatchObject([{ status: 'open' }]);
    expect(await shop.ordersOf(session.id)).toMatchObject([{ status: 'confirmed' }]);
    await shop.paymentsBecome(session.id, 'captured');
  });

  test.each([0, 1])('refunds an order that the shop rejects after %i failed tries', async (failures) => {
    const item = await addProduct({ mostPerOrder: 2 });
    service.fault = ({ question }) =>
      question.order && callsAbout(question.order).length <= failures ? { status: 500 } : undefined;
    const { checkout_session_id: id } = await shop.buy(item, 3);
    await shop.paymentsBecome(id, 'refunded');
    const [order] = await shop.ordersOf(id);
    expect(order).toMatchObject({
      status: 'canceled',
      cancel_reason: `At most 2 of ${item} go in one order`,
    });
    expect(await shop.stockOf(item)).toEqual({ stock: 10, reserved: 0 });
    expect(callsAbout(order).map(({ question }) => question.action)).not.toContain('cancel');
    expect((await explain(id)).cause.text).toContain('refused by the shop');
  });

  test('tells the shop of a cancellation', async () => {
    const item = await addProduct();
    const order = await shop.buy(item, 4);
    await recordBecomes(order, 'open');
    await shop.admin.post(`/orders/${order.id}/cancel`);
    await recordBecomes(order, 'canceled');
    expect(await service.stockOf(item)).toBe(10);
  });

  test('stops offering an order that is canceled before the shop has it', async () => {
    fail('orders', { status: 503 });
    const order = await shop.buy(await addProduct());
    await eventually(() => callsAbout(order).length > 0);
    await shop.admin.post(`/orders/${order.id}/cancel`);
    await eventually(() => callsAbout(order).at(-1).question.action === 'cancel');
    expect(await recordsOf(order)).toEqual([]);
  });
});
