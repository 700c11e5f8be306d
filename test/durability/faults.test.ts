import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { SAMPLE_ADDRESS, SAMPLE_BUYER } from '../../src/client/acp-buyer.ts';
import { Cluster } from '../support/cluster.ts';
import { openTestDatabase, SHARED_POSTGRES } from '../support/databases.ts';
import { eventually } from '../support/processes.ts';

let shop, buyer;

beforeAll(async () => {
  shop = await Cluster.prepare({ checkout: { answerWithin: '3s' }, payments: { timeout: '1s' } });
  ({ buyer } = await shop.start());
});
afterEach(() => shop.setFaults());
afterAll(() => shop.close());

async function ready() {
  const item = await shop.addProduct();
  const session = await shop.open(item);
  const token = await buyer.tokenize(session);
  const completed = (key) =>
    eventually(async () => (await buyer.complete(session.id, token, {}, key)).body.order);
  return { item, id: session.id, session, token, completed };
}

test('A2: while a payment is unknown nothing else proceeds, and retries under any key get its one order', async () => {
  const { item, id, session, token, completed } = await ready();
  await shop.setFaults({ lost_reply_rate: 1 });
  expect(await buyer.complete(id, token, {}, 'first')).toMatchObject({
    status: 200,
    body: { status: 'in_progress' },
  });
  await shop.paymentsBecome(id, 'authorized');

  const meanwhile = await Promise.all([
    buyer.complete(id, token, {}, 'first'),
    buyer.complete(id, await buyer.tokenize(session)),
    buyer.update(id, { buyer: SAMPLE_BUYER }),
    buyer.cancel(id),
  ]);
  for (const reply of meanwhile) {
    expect(reply).toMatchObject({
      status: 409,
      headers: { 'retry-after': '1' },
      body: { code: 'idempotency_in_flight' },
    });
  }
  expect((await shop.admin.get('/unknown_payments')).body.data).toMatchObject([{ id }]);

  await shop.setFaults();
  expect(await completed('first')).toEqual(await completed('new'));
  await shop.paymentsBecome(id, 'captured');
  expect(await shop.stockOf(item)).toEqual({ stock: 9, reserved: 0 });
  expect((await shop.admin.get('/unknown_payments')).body.data).toEqual([]);
});

test('a refund whose reply is lost is found by a look-up, and not made twice', async () => {
  const order = await shop.buy(await shop.addProduct());
  await eventually(
    async () => (await shop.ordersOf(order.checkout_session_id))[0].payment.status === 'captured',
  );
  await shop.setFaults({ lost_reply_rate: 1 });
  const { body } = await shop.admin.post(`/orders/${order.id}/refund`, { amount: 100 }, 'lost');
  expect(body.refunds).toMatchObject([{ status: 'pending' }]);
  await shop.setFaults();
  await eventually(async () => (await shop.ordersOf(order.checkout_session_id))[0].payment.refunded === 100);
  expect((await shop.paymentsOf(order.checkout_session_id))[0].refunds).toHaveLength(1);
});

test('a database that cannot be written gives a 503 and no charge, and the same key then succeeds', async () => {
  const { item, id, token, completed } = await ready();
  const database = await openTestDatabase(shop.env.EVERTILL_DATA);
  const change = (onSqlite, onPostgres) => database.transaction(SHARED_POSTGRES ? onPostgres : onSqlite);
  await change(
    (sql) =>
      sql`CREATE TRIGGER no_room BEFORE UPDATE ON products BEGIN SELECT RAISE(FAIL, 'disk is full'); END`,
    (sql) => sql`ALTER TABLE products ADD CONSTRAINT no_room CHECK (FALSE) NOT VALID`,
  );
  const replies = [
    await buyer.complete(id, token, {}, 'key'),
    await shop.admin.send('PUT', `/products/${item}`, { title: 'x', price: 1, stock: 1 }),
  ];
  await change(
    (sql) => sql`DROP TRIGGER no_room`,
    (sql) => sql`ALTER TABLE products DROP CONSTRAINT no_room`,
  );
  await database.close();

  for (const reply of replies) expect(reply).toMatchObject({ status: 503, headers: { 'retry-after': '1' } });
  expect(await shop.paymentsOf(id)).toEqual([]);
  expect(await shop.stockOf(item)).toEqual({ stock: 10, reserved: 0 });
  await completed('key');
});

test('without Temporal, calls get a 503 but reads of closed checkouts and refusals still come; it recovers by itself', async () => {
  const closed = await shop.buy(await shop.addProduct());
  const { item, id, token, completed } = await ready();
  await shop.kill('temporal');

  const replies = await Promise.all([
    buyer.create({ items: [{ id: item, quantity: 1 }], fulfillment_details: { address: SAMPLE_ADDRESS } }),
    buyer.get(id),
    buyer.complete(id, token),
    shop.admin.post(`/orders/${closed.id}/cancel`),
  ]);
  for (const reply of replies) {
    expect(reply).toMatchObject({
      status: 503,
      headers: { 'retry-after': '1' },
      body: { type: 'service_unavailable' },
    });
  }
  expect(await buyer.shop.get('/readyz')).toMatchObject({
    status: 503,
    body: { checks: { temporal: false } },
  });
  expect((await buyer.get(closed.checkout_session_id)).body.status).toBe('completed');
  const tooMuch = await shop.admin.post(
    `/orders/${closed.id}/refund`,
    { amount: closed.total + 1 },
    'too-much',
  );
  expect(tooMuch.status).toBe(409);

  await shop.revive();
  await completed('later');
  expect((await buyer.shop.get('/readyz')).status).toBe(200);
  expect(await shop.ordersOf(closed.checkout_session_id)).toMatchObject([{ status: 'confirmed' }]);
});
