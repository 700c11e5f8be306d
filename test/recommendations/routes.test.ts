import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { SAMPLE_ADDRESS } from '../../src/client/acp-buyer.ts';
import { JsonClient } from '../../src/client/http.ts';
import { soon } from '../search/products.ts';
import { DevShop, type Json } from '../support/shop.ts';

let shop: DevShop;
let agent: JsonClient;

beforeAll(async () => {
  shop = await DevShop.start();
  agent = new JsonClient(shop.info.url, shop.info.agentKey);
}, 60_000);
afterAll(() => shop.close());

const ask = (body: object, client = agent) => client.post<Json>('/recommendations', body);
const funnel = async (query = '') => (await shop.admin.get<Json>(`/recommendations/funnel${query}`)).body;

async function buy(...productIds: string[]) {
  const items = productIds.map((id) => ({ id, quantity: 1 }));
  const { body: session } = await shop.buyer.create({
    items,
    fulfillment_details: { address: SAMPLE_ADDRESS },
  });
  return { session, pay: async () => shop.buyer.complete(session.id, await shop.buyer.tokenize(session)) };
}

test('the demo shop suggests three products, each with a reason', async () => {
  const { status, body } = await ask({ product_ids: ['tee-classic'] });
  expect(status).toBe(200);
  expect(body.data).toHaveLength(3);
  expect(body.data[0]).toMatchObject({
    family_id: 'tee-pocket',
    price: 3200,
    reason: 'Similar to Classic T-Shirt',
  });
});

test('a new order teaches it', async () => {
  const [brush, paint] = [
    await shop.addProduct({ title: 'Brush' }),
    await shop.addProduct({ title: 'Paint' }),
  ];
  await (await buy(brush, paint)).pay();
  await soon(async () => {
    expect((await ask({ product_ids: [brush] })).body.data[0]).toMatchObject({
      product_id: paint,
      basis: 'bought_together',
    });
  });
});

test('the funnel follows a suggestion to its click and its order', async () => {
  const since = `?since=${new Date().toISOString()}`;
  const { body: shown } = await ask({ product_ids: ['tee-classic'] });
  const [{ product_id, price }] = shown.data;
  const { session, pay } = await buy('tee-classic', product_id);
  const click = () =>
    agent.post(`/recommendations/${shown.id}/clicks`, { product_id, checkout_session_id: session.id });
  expect([(await click()).status, (await click()).status]).toEqual([204, 204]);
  expect(await funnel(since)).toMatchObject({ clicks: 1, purchases: 0, revenue: 0 });

  await pay();
  expect(await funnel(since)).toMatchObject({ clicks: 1, purchases: 1, revenue: price, currency: 'USD' });
  expect(await funnel('?until=2020-01-01T00:00:00Z')).toMatchObject({ impressions: 0 });
});

test('asking twice for one checkout counts its impressions once', async () => {
  const since = `?since=${new Date().toISOString()}`;
  const { id } = await shop.open('tee-classic');
  for (let times = 0; times < 2; times++) expect((await ask({ checkout_session_id: id })).body.id).toBe(id);
  expect(await funnel(since)).toMatchObject({ impressions: 3, clicks: 0 });
});

test("another agent's checkout and suggestions are not found", async () => {
  const stranger = new JsonClient(shop.info.url, (await shop.addAgent()).key);
  const { id } = await shop.open('tee-classic');
  const [{ product_id }] = (await ask({ checkout_session_id: id })).body.data;
  expect((await ask({ checkout_session_id: id }, stranger)).status).toBe(404);
  expect((await stranger.post(`/recommendations/${id}/clicks`, { product_id })).status).toBe(404);
  expect((await ask({ product_ids: [] }, new JsonClient(shop.info.url, 'wrong'))).status).toBe(401);
});

test.each([
  {},
  { product_ids: [], checkout_session_id: 'cs_1' },
  { product_ids: [], customer_id: 'customer-1' },
  { product_ids: [], limit: 0 },
])('%j is refused', async (body) => expect((await ask(body)).status).toBe(400));
