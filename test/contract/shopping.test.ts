import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { MAX_FENCED_LENGTH } from '../../src/agents/fence.ts';
import { DevShop, type Json } from '../support/shop.ts';
import { payAt, ToolClient } from '../support/tool-client.ts';

// Real exports and feeds, whose licences keep them out of this repository.
const FOLDER = resolve('../shared/data/catalogs');

let shop: DevShop;

beforeAll(async () => {
  shop = await DevShop.start({ catalog: join(FOLDER, 'shopify_old_bicycles.csv') });
});
afterAll(() => shop.close());

const connect = () => ToolClient.connect(`${shop.info.url}/mcp`, shop.info.agentKey);

async function buy(buyer: ToolClient) {
  const checkoutId = await payAt(await buyer.handoff());
  const [payment] = await shop.paymentsBecome(checkoutId, 'captured');
  const [order] = await shop.ordersOf(checkoutId);
  expect(order).toMatchObject({ status: 'confirmed', total: payment.amount });
  return order;
}

test('the official client finds a bicycle part, picks a variant, and its link leads to a paid order', async () => {
  const buyer = await connect();
  const { products } = await buyer.call('search_products', { query: 'pedals', in_stock: true });
  const family = products.find(({ options, title }: Json) => options && /pedal/i.test(title));
  const { variants } = await buyer.variantsOf(family.product_id);
  const { product_id, price } = variants.findLast(({ in_stock }) => in_stock);
  expect((await buyer.call('add_to_cart', { product_id })).cart.subtotal).toBe(price);
  expect((await buy(buyer)).lines).toMatchObject([{ product_id, quantity: 1 }]);
});

test('every variant of the largest family can be reached and bought', async () => {
  // No family in the other catalogs has more than 15 variants.
  const { variants, longest } = await (await connect()).variantsOf('original-fixed-gear-frameset');
  const ids = variants.map(({ product_id }) => product_id).sort();
  expect(new Set(ids).size).toBe(69);
  expect(longest).toBeLessThan(MAX_FENCED_LENGTH);

  // The export has most of them sold out.
  const merchant = await ToolClient.connect(`${shop.info.url}/mcp/merchant`, shop.info.operatorKey);
  const soldOut = variants.filter(({ in_stock }) => !in_stock);
  while (soldOut.length > 0) {
    const items = soldOut
      .splice(0, 25)
      .map(({ product_id }) => ({ product_id, action: 'restock', quantity: 100 }));
    const { change } = await merchant.call('stage_inventory_action', { items });
    expect((await shop.admin.post(`/changes/${change.id}/approve`, {})).status).toBe(200);
  }

  const buyer = await connect();
  await buyer.variantsOf('original-fixed-gear-frameset');
  for (const product_id of ids) await buyer.call('add_to_cart', { product_id });
  expect((await buy(buyer)).lines.map(({ product_id }: Json) => product_id).sort()).toEqual(ids);
});
