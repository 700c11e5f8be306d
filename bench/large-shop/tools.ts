import { seededRandom } from '../../src/recommendations/model/random.ts';
import { customerToken, ToolClient } from '../../test/support/tool-client.ts';
import { generatedId } from '../import.ts';
import { CODES, customerOf, idOf } from './history.ts';
import type { LargeShop } from './large-shop.ts';
import { ok, type Timings } from './timings.ts';

const random = seededRandom();
const below = (limit: number) => Math.floor(random() * limit);

/** Through the official MCP client. */
export async function timeTools(large: LargeShop, timings: Timings) {
  const { shop, variants } = large;
  const anyFamily = () => ({ product_id: `shirt-${below(variants / 10)}` });
  const anyWords = () => ({
    query: random() < 0.5 ? `shirt no. ${below(variants / 10)}` : 'brushed cotton shirt in navy',
    limit: 12,
  });

  const token = await customerToken(customerOf(1), '1h');
  const buyer = await ToolClient.connect(`${shop.info.url}/mcp`, shop.info.agentKey, { token });
  for (let line = 0; line < 5; line++) await buyer.add(generatedId(below(variants)));
  const call = (name: string, args?: object) => timings.timed(name, () => buyer.call(name, args));
  await timings.rounds(async () => {
    const product_id = generatedId(below(variants));
    await buyer.call('get_product_details', { product_id });
    await call('add_to_cart', { product_id });
    await call('update_cart_item', { product_id, quantity: 2 });
    const [suggested] = (await buyer.call('get_recommendations')).recommendations;
    await call('note_recommendation_click', { product_id: suggested.product_id });
    await call('remove_from_cart', { product_id });
    await call('checkout');
  });
  const { checkout_id } = await call('start_checkout');
  await timeReadTools(buyer, timings, {
    search_products: anyWords,
    get_product_details: anyFamily,
    get_fulfillment_options: () => ({ country: 'US', region: 'CA', postal_code: '95814' }),
    search_policies: () => ({ query: 'returns' }),
    get_checkout_progress: () => ({ checkout_id }),
    get_orders: () => ({ limit: 20 }),
    get_order: () => ({ order_id: idOf('ord', 1) }),
  });

  const merchant = await ToolClient.connect(`${shop.info.url}/mcp/merchant`, shop.info.operatorKey);
  const changeId = await stageSome(large, merchant, timings);
  await timeReadTools(merchant, timings, {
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
}

/** Returns a change that has been applied. */
async function stageSome({ shop }: LargeShop, merchant: ToolClient, { timed }: Timings) {
  const stage = async (name: string, args: object) =>
    (await timed(name, () => merchant.call(name, args))).change.id as string;
  let applied = '';
  for (let index = 0; index < 20; index++) {
    const campaign = { name: `Campaign ${index}`, discount_code: CODES[index % CODES.length] };
    applied = await stage('stage_campaign', campaign);
    await timed('POST /changes/:id/approve', () => ok(shop.admin.post(`/changes/${applied}/approve`, {})));
    await timed('GET /changes/:id', () => ok(shop.admin.get(`/changes/${applied}`)));
    const promotion = { product_ids: [`shirt-${index}`], percent_off: 10, ends_at: '2100-01-01' };
    const staged = await stage('stage_promotion', promotion);
    if (index % 2)
      await timed('POST /changes/:id/reject', () => ok(shop.admin.post(`/changes/${staged}/reject`, {})));
    const product_id = generatedId(index);
    await stage('stage_price_update', { items: [{ product_id, percent: 5 }] });
    await stage('stage_inventory_action', { items: [{ product_id, action: 'restock', quantity: 5 }] });
    const change_id = await stage('stage_listing_update', {
      product_id: `shirt-${index}`,
      fields: { brand: 'House' },
    });
    await stage('discard_change', { change_id });
  }
  return applied;
}

/** The list comes from the server, so a read tool that is added cannot be left out. */
async function timeReadTools(tools: ToolClient, timings: Timings, argumentsOf: Record<string, () => object>) {
  for (const { name, annotations } of (await tools.client.listTools()).tools)
    if (annotations?.readOnlyHint) await timings.repeat(name, () => tools.call(name, argumentsOf[name]?.()));
}
