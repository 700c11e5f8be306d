// Times every read tool through the official MCP client, on a dev shop with 100,000 variants and 100,000 orders.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { insertClosedCheckout } from '../src/checkout/checkout-store.ts';
import { saveListing } from '../src/checkout/listing-store.ts';
import { sell } from '../src/checkout/reservation-store.ts';
import type { Outbox } from '../src/notices/outbox.ts';
import { commit } from '../src/orders/commit.ts';
import { findOrder } from '../src/orders/order-store.ts';
import type { Order } from '../src/orders/order.ts';
import { seededRandom } from '../src/recommendations/model/random.ts';
import { openTestDatabase } from '../test/support/databases.ts';
import { eventually } from '../test/support/processes.ts';
import { DevShop, type Json } from '../test/support/shop.ts';
import { CUSTOMER_SECRET, customerToken, payAt, ToolClient } from '../test/support/tool-client.ts';
import { generateCatalog, generatedId } from './import.ts';
import { percentile } from './measure.ts';

const SIZE = Number(process.argv[2] ?? 100_000);
const TARGET_MS = 50;
const CALLS = 200;
const ORDERS_AT_ONCE = 2000;
const DAYS = 180;
const CODES = ['10OFF', 'FIVE', 'SHIPFREE'];

const random = seededRandom();
const below = (limit: number) => Math.floor(random() * limit);
const anyFamily = () => ({ product_id: `shirt-${below(SIZE / 10)}` });
const anyWords = () => ({
  query: random() < 0.5 ? `shirt no. ${below(SIZE / 10)}` : 'brushed cotton shirt in navy',
  limit: 12,
});

/** A real order, under other ids, at another time, by another customer and for another product. */
function copyOf(template: Order, index: number): Order {
  const text = JSON.stringify(template)
    .replaceAll(template.id, `ord_${index}`)
    .replaceAll(template.checkout.id, `cs_${index}`)
    .replaceAll(template.payment.id, `pi_${index}`)
    .replaceAll(generatedId(0), generatedId(Math.floor(SIZE * random() ** 3)));
  const order: Json = JSON.parse(text);
  const at = Math.round(Date.now() - ((SIZE - index) / SIZE) * DAYS * 86_400_000);
  const origin = {
    ...order.checkout.origin,
    caller: `agt_${below(5)}`,
    customerId: `customer-${index % (SIZE / 20)}`,
  };
  Object.assign(order.checkout, { origin, createdAt: at, updatedAt: at });
  if (index % 3 === 0) order.checkout.quote.discounts = [{ code: CODES[below(CODES.length)], amount: 0 }];
  return { ...order, createdAt: at, status: index % 50 === 0 ? 'confirmed' : 'shipped' };
}

/** Written by the code that places an order, without the workflow and the PSP. */
async function addOrders(shop: DevShop, checkoutId: string) {
  const database = await openTestDatabase(shop.data);
  const template = await eventually(async () => {
    const order = await findOrder(database.read, checkoutId);
    return order?.payment.status === 'captured' && order;
  });
  await shop.server.stop();
  for (let from = 0; from < SIZE; from += ORDERS_AT_ONCE) {
    await database.transaction(async (sql) => {
      for (let index = from; index < Math.min(SIZE, from + ORDERS_AT_ONCE); index++) {
        const order = copyOf(template, index);
        await sell(sql, order.checkout.id, order.checkout.quote);
        await insertClosedCheckout(sql, order.checkout);
        await saveListing(sql, CUSTOMER_SECRET, order.checkout);
        await commit(sql, {} as Outbox, undefined, { order });
      }
    });
  }
  await database.transaction((sql) => sql`UPDATE products SET stock = 3 WHERE id LIKE 'shirt-%0--%'`);
  await database.close();
  await shop.restart();
}

async function stageSome(shop: DevShop, merchant: ToolClient) {
  for (let index = 0; index < 20; index++) {
    const { change } = await merchant.call('stage_campaign', {
      name: `Campaign ${index}`,
      discount_code: CODES[index % CODES.length],
    });
    await shop.admin.post(`/changes/${change.id}/approve`, {});
    await merchant.call('stage_promotion', {
      product_ids: [`shirt-${index}`],
      percent_off: 10,
      ends_at: '2100-01-01',
    });
  }
  const { change } = await merchant.call('stage_campaign', { name: 'Applied' });
  await shop.admin.post(`/changes/${change.id}/approve`, {});
  return change.id as string;
}

/** The list comes from the server, so a read tool that is added cannot be left out. */
async function timeReadTools(tools: ToolClient, argumentsOf: Record<string, () => object>) {
  for (const { name, annotations } of (await tools.client.listTools()).tools) {
    if (!annotations?.readOnlyHint) continue;
    const times: number[] = [];
    while (times.length < CALLS) {
      const startedAt = performance.now();
      await tools.call(name, argumentsOf[name]?.());
      times.push(performance.now() - startedAt);
    }
    const [p50, p95] = [percentile(times, 0.5), percentile(times, 0.95)];
    if (!(p95 < TARGET_MS)) process.exitCode = 1;
    console.log(`  ${name.padEnd(28)}p50 ${p50.toFixed(1)} ms, p95 ${p95.toFixed(1)} ms`);
  }
}

const folder = await mkdtemp(join(tmpdir(), 'evertill-tools-'));
const catalog = join(folder, 'catalog.csv');
await generateCatalog(catalog, { variants: SIZE });
const shop = await DevShop.start({ catalog }, { EVERTILL_CUSTOMER_SECRET: CUSTOMER_SECRET });
const shopper = async () =>
  ToolClient.connect(`${shop.info.url}/mcp`, shop.info.agentKey, {
    token: await customerToken('customer-1'),
  });
try {
  const first = await shopper();
  await first.add(generatedId(0));
  await addOrders(shop, await payAt(await first.handoff()));

  const buyer = await shopper();
  const merchant = await ToolClient.connect(`${shop.info.url}/mcp/merchant`, shop.info.operatorKey);
  const changeId = await stageSome(shop, merchant);
  for (let line = 0; line < 5; line++) await buyer.add(generatedId(below(SIZE)));
  const { checkout_id } = await buyer.call('start_checkout');
  // The first search waits for the index.
  await buyer.call('search_products', anyWords());

  console.log(`${SIZE} variants, ${SIZE} orders over ${DAYS} days, ${CALLS} calls of each tool\n/mcp`);
  await timeReadTools(buyer, {
    search_products: anyWords,
    get_product_details: anyFamily,
    get_fulfillment_options: () => ({ country: 'US', region: 'CA', postal_code: '95814' }),
    search_policies: () => ({ query: 'returns' }),
    get_checkout_progress: () => ({ checkout_id }),
    get_orders: () => ({ limit: 20 }),
    get_order: () => ({ order_id: 'ord_1' }),
  });
  console.log('/mcp/merchant');
  await timeReadTools(merchant, {
    get_business_snapshot: () => ({ days: 90 }),
    query_metrics: () => ({ days: 90 }),
    get_campaign_performance: () => ({ limit: 20 }),
    search_listings: anyWords,
    get_listing: anyFamily,
    get_pricing_context: anyFamily,
    get_inventory_alerts: () => ({ limit: 50 }),
    get_order_issues: () => ({ limit: 50 }),
    apply_change: () => ({ change_id: changeId }),
  });
  console.log(`Target of ${TARGET_MS} ms at p95: ${process.exitCode ? 'missed' : 'met'}`);
} finally {
  await shop.close();
  await rm(folder, { recursive: true });
}
