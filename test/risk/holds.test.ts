import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop } from '../support/shop.ts';
import { CARDS, Shopper } from './shopper.ts';

let shop, receiver, approved, rejected;

async function hold() {
  const item = await shop.addProduct();
  const session = await new Shopper(shop).buy(CARDS.doubtful, item);
  const [order] = await shop.ordersOf(session.id);
  return { item, checkoutId: session.id, path: `/orders/${order.id}`, order };
}
const told = ({ checkoutId }, status) =>
  eventually(() => receiver.accepted(checkoutId).at(-1)?.body.data.status === status);

// Both are held for the default three days. Those held after the restart time out at once.
beforeAll(async () => {
  receiver = await startReceiver();
  shop = await DevShop.start({ webhooks: { url: receiver.url } });
  [approved, rejected] = [await hold(), await hold()];
  await appendFile(join(shop.folder, 'shop', 'shop.yaml'), 'risk: { reviewWithin: 500ms }\n');
  await shop.restart();
}, 180_000);
afterAll(() => Promise.all([shop.close(), receiver.close()]));

test('a held order survives kill -9: authorized, with its stock, and neither exported nor shippable', async () => {
  const { data: reviews } = (await shop.admin.get('/risk/reviews')).body;
  expect(reviews).toMatchObject(
    [approved, rejected].map(({ order }) => ({ id: order.id, decision: { decision: 'HOLD' } })),
  );
  await shop.paymentsBecome(approved.checkoutId, 'authorized');
  expect(await shop.stockOf(approved.item)).toEqual({ stock: 9, reserved: 0 });
  expect((await shop.admin.post(`${approved.path}/ship`, {})).body.code).toBe('order_held');
  expect((await shop.admin.get('/order_feed')).body.data).toEqual([]);
  await told(approved, 'manual_review');
});

test('approval captures once, however often it is sent', async () => {
  const replies = await Promise.all([1, 2, 3].map(() => shop.admin.post(`${approved.path}/approve`, {})));
  expect(replies.map(({ status, body }) => [status, body.status])).toEqual(Array(3).fill([200, 'confirmed']));
  const [payment] = await shop.paymentsBecome(approved.checkoutId, 'captured');
  expect(payment.amount_captured).toBe(approved.order.total);
  expect((await shop.admin.post(`${approved.path}/reject`, {})).body.code).toBe('not_held');
  await told(approved, 'confirmed');
});

test('rejection voids and restocks once, and is final', async () => {
  for (let sent = 0; sent < 2; sent++)
    expect((await shop.admin.post(`${rejected.path}/reject`, {})).body.status).toBe('canceled');
  await shop.paymentsBecome(rejected.checkoutId, 'voided');
  expect(await shop.stockOf(rejected.item)).toEqual({ stock: 10, reserved: 0 });
  expect((await shop.admin.post(`${rejected.path}/approve`, {})).body.code).toBe('not_held');
  await told(rejected, 'canceled');
});

test('an order that nobody reviews is voided and restocked', async () => {
  const forgotten = await hold();
  await shop.paymentsBecome(forgotten.checkoutId, 'voided');
  expect(await shop.stockOf(forgotten.item)).toEqual({ stock: 10, reserved: 0 });
  await told(forgotten, 'canceled');
});

test('of an approval and a rejection at once, one wins and the money follows it', async () => {
  const { item, checkoutId, path } = await hold();
  const replies = await Promise.all(
    ['approve', 'reject'].map((verb) => shop.admin.post(`${path}/${verb}`, {})),
  );
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
  const isApproved = replies[0].status === 200;
  await shop.paymentsBecome(checkoutId, isApproved ? 'captured' : 'voided');
  expect((await shop.stockOf(item)).stock).toBe(isApproved ? 9 : 10);
});
