import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { JsonClient } from '../../src/client/http.ts';
import { VersionedBuyer } from '../support/acp-buyers.ts';
import { eventually } from '../support/processes.ts';
import { DevShop, type Json } from '../support/shop.ts';
import { CUSTOMER_SECRET, customerToken, payAt, ToolClient } from '../support/tool-client.ts';

const NEXT_YEAR = new Date(Date.now() + 365 * 86_400_000).toISOString();

let shop: DevShop;
let tools: ToolClient;

beforeAll(async () => {
  shop = await DevShop.start(
    { merchant: { shipWithin: '1ms' } },
    { EVERTILL_CUSTOMER_SECRET: CUSTOMER_SECRET },
  );
  tools = await connect(shop.info.operatorKey);
});
afterAll(() => shop.close());

const connect = (key: string) => ToolClient.connect(`${shop.info.url}/mcp/merchant`, key);
const shopper = (token?: string) => ToolClient.connect(`${shop.info.url}/mcp`, shop.info.agentKey, { token });
const stage = async (kind: string, args: object) => (await tools.call(`stage_${kind}`, args)).change;
const approve = ({ id }: Json) => shop.admin.post<Json>(`/changes/${id}/approve`, {});
const listing = async (product_id: string) => (await tools.call('get_listing', { product_id })).listing;
const pending = async () => (await shop.admin.get<Json>('/changes')).body.data.map(({ id }: Json) => id);
const moves = ({ items }: Json) => items.map(({ target, before, after }: Json) => [target, before, after]);

describe('figures', () => {
  test('what the shop cannot know is null with a note, and is listed as a limitation', async () => {
    expect(await tools.call('get_business_snapshot')).toMatchObject({
      previous: { orders: 0, average_order_value: null, conversion_rate: null, traffic: null },
      note: expect.stringMatching(/Traffic is null.*without orders/),
    });
    expect(await tools.call('query_metrics', { metric: 'traffic' })).toMatchObject({
      points: [],
      note: expect.stringContaining('not visits'),
    });
    expect((await tools.call('get_merchant_context')).limitations).toContainEqual({
      source: 'traffic',
      text: 'Visits are not recorded.',
    });
  });

  test('a sale shows in the snapshot, the series, its campaign, the alerts and the issues', async () => {
    await approve(await stage('campaign', { name: 'Spring', budget: 100, discount_code: '10off' }));
    await approve(await stage('campaign', { name: 'Posters' }));
    const id = await shop.addProduct({ stock: 1 });
    const agent = new VersionedBuyer(shop, '2026-04-17');
    const session = await agent.open(id, 1, {
      discounts: { codes: ['10OFF'] },
    });
    await agent.pay(session);
    const [order] = await shop.ordersOf(session.id);
    const total = (order.total / 100).toFixed(2);

    await eventually(async () => (await tools.call('get_business_snapshot')).current.revenue === total);
    const { points } = await tools.call('query_metrics', { metric: 'revenue', days: 3 });
    expect(points.map(({ value }: Json) => value).sort()).toEqual(['0.00', '0.00', total]);
    expect((await tools.call('get_campaign_performance')).campaigns).toMatchObject([
      { name: 'Posters', spend: null, revenue: null, note: expect.stringContaining('discount code') },
      { name: 'Spring', budget: '100.00', spend: null, revenue: total, orders: 1 },
    ]);
    expect((await tools.call('get_inventory_alerts')).alerts).toContainEqual(
      expect.objectContaining({ kind: 'sold_out', product_id: id }),
    );
    expect((await tools.call('get_order_issues')).issues).toMatchObject([
      { kind: 'late', order_id: order.id, total },
    ]);
  });

  test("a price's floor says whether it is the cost or the shop's rule", async () => {
    const floorOf = async (fields: object) =>
      (await tools.call('get_pricing_context', { product_id: await shop.addProduct(fields) })).pricing;
    expect(await floorOf({ cost: 1900 })).toMatchObject({
      min_price: '19.00',
      min_price_basis: 'cost',
      max_price: '24.00',
    });
    expect(await floorOf({})).toMatchObject({
      cost: null,
      min_price: '16.00',
      min_price_basis: 'store_rule',
    });
  });
});

describe('families', () => {
  test('a merchant sees the lowest price of all, and a buyer the lowest in stock', async () => {
    const cut = { product_id: 'tee-striped--xl', price: 25 };
    await approve(await stage('price_update', { items: [cut] }));
    expect(await listing('tee-striped')).toMatchObject({ price: '25.00', stock: 150 });
    expect(
      (await (await shopper()).call('get_product_details', { product_id: 'tee-striped' })).product.price,
    ).toBe('29.00');
  });

  test('a pause of the family takes every variant off sale, and activating puts them back', async () => {
    const buyer = await shopper();
    await buyer.add('tee-merino--s');
    const switchOver = async (action: string) =>
      approve(await stage('inventory_action', { items: [{ product_id: 'tee-merino', action }] }));
    await switchOver('pause');
    expect(await buyer.refusal('add_to_cart', { product_id: 'tee-merino--s' })).toMatch(
      /not in stock in that quantity\.$/,
    );
    await switchOver('activate');
    expect((await buyer.add('tee-merino--l')).lines).toHaveLength(2);
  });

  test('a promotion has an item for each variant, and each counts toward the limit', async () => {
    const change = await stage('promotion', {
      product_ids: ['tee-pocket'],
      percent_off: 25,
      ends_at: NEXT_YEAR,
    });
    expect(moves(change)).toEqual(['s', 'm', 'l'].map((size) => [`tee-pocket--${size}`, '32.00', '24.00']));
    await approve(change);
    expect((await (await shopper()).add('tee-pocket--m')).subtotal).toBe('24.00');

    const others = await Promise.all(Array.from({ length: 23 }, () => shop.addProduct()));
    const tooMany = { product_ids: ['tee-pocket', ...others], percent_off: 5, ends_at: NEXT_YEAR };
    expect(await tools.refusal('stage_promotion', tooMany)).toMatch(/26 items.*at most 25/);
  });

  test('an edit of the family reaches its variants, and a shared field is refused on one', async () => {
    await approve(
      await stage('listing_update', {
        product_id: 'tee-pocket',
        fields: { title: 'Boxy Tee', brand: 'House' },
      }),
    );
    expect(await listing('tee-pocket--s')).toMatchObject({
      title: expect.stringMatching(/^Boxy Tee/),
      brand: 'House',
    });
    const edit = { product_id: 'tee-pocket--s', fields: { brand: 'Other' } };
    expect(await tools.refusal('stage_listing_update', edit)).toMatch(/Edit tee-pocket instead/);
  });
});

describe('bad input is refused, and nothing is staged', () => {
  const price = (item: object) => ['price_update', { items: [{ product_id: 'mug', ...item }] }] as const;
  const restock = (product_id: string, quantity: number) =>
    ['inventory_action', { items: [{ product_id, action: 'restock', quantity }] }] as const;
  const edit = (fields: object) => ['listing_update', { product_id: 'mug', fields }] as const;
  const promotion = (more: object) =>
    ['promotion', { product_ids: ['mug'], percent_off: 10, ends_at: NEXT_YEAR, ...more }] as const;
  const twice = { items: [14.5, 15].map((price) => ({ product_id: 'mug', price })) };

  test.each([
    [
      'a price for a family',
      price({ product_id: 'tee-merino', percent: 5 }),
      /tee-merino--s, tee-merino--m, tee-merino--l/,
    ],
    ['a restock of a family', restock('tee-merino', 5), /is a family/],
    ['an 80% cut', price({ percent: -80 }), /14.00 to 2.80 is a cut of more than 20%/],
    ['a rise just past the limit', price({ price: '16.81' }), /rise of more than 20%/],
    ['a fractional cent', price({ price: 14.005 }), /at most 2 decimals/],
    ['a negative price', price({ price: -14 }), /not an amount/],
    ['an unknown id', price({ product_id: 'nothing', price: 1 }), /no listing nothing/],
    ['a target listed twice', ['price_update', twice], /listed twice/],
    ['the price that it has', price({ price: 14 }), /changes nothing/],
    ['too large a restock', restock('mug', 501), /1 to 500 units/],
    ['a price in an edit', edit({ Price: '1' }), /cannot touch price or stock/],
    ['a protected field', edit({ tax_class: 'none' }), /protected/],
    ['an unknown field', edit({ constructor: 'x' }), /no text called constructor/],
    ['too deep a promotion', promotion({ percent_off: 51 }), /more than 50%/],
    ['a promotion that is over', promotion({ ends_at: '2020-01-01' }), /end has passed/],
    ['too large a budget', ['campaign', { name: 'Big', budget: 10_001 }], /at most .*10,?000/],
  ] as const)('%s', async (_name, [kind, args], words) => {
    const before = await pending();
    expect(await tools.refusal(`stage_${kind}`, args)).toMatch(words);
    expect(await pending()).toEqual(before);
  });

  test("a cut below the item's cost", async () => {
    const items = [{ product_id: await shop.addProduct({ cost: 1900 }), price: 18 }];
    expect(await tools.refusal('stage_price_update', { items })).toMatch(/below its floor of 19.00/);
  });

  test("a page on another origin, and an agent's key", async () => {
    const headers = { Authorization: `Bearer ${shop.info.operatorKey}`, Origin: 'https://other.example' };
    expect(
      (await fetch(`${shop.info.url}/mcp/merchant`, { method: 'POST', headers, body: '{}' })).status,
    ).toBe(403);
    await expect(connect(shop.info.agentKey)).rejects.toThrow(/operator key/);
  });
});

describe('approval', () => {
  const restock = (product_id: string) =>
    stage('inventory_action', { items: [{ product_id, action: 'restock', quantity: 5 }] });

  test('no tool gives it, and ten at once add the units once, to what sales have left', async () => {
    const id = await shop.addProduct({ stock: 10 });
    const change = await restock(id);
    expect(await tools.refusal('apply_change', { change_id: change.id })).toMatch(/operator must approve/);
    await shop.buy(id, 2);
    expect((await shop.stockOf(id)).stock).toBe(8);

    const replies = await Promise.all(Array.from({ length: 10 }, () => approve(change)));
    expect(replies.map(({ body }) => body.status)).toEqual(Array(10).fill('applied'));
    expect((await shop.stockOf(id)).stock).toBe(13);
    expect((await tools.call('apply_change', { change_id: change.id })).change.decided_by).toEqual(
      replies[0]?.body.decided_by,
    );
  });

  test('a change with one stale item writes none, and stays staged until it is rejected', async () => {
    const [first, second] = [await shop.addProduct(), await shop.addProduct()];
    const raise = (...ids: string[]) =>
      stage('price_update', { items: ids.map((product_id) => ({ product_id, percent: 10 })) });
    const change = await raise(first, second);
    await approve(await raise(second));

    expect(await approve(change)).toMatchObject({ status: 409, body: { code: 'change_stale' } });
    expect((await listing(first)).price).toBe('20.00');
    expect(await pending()).toContain(change.id);
    expect((await shop.admin.post<Json>(`/changes/${change.id}/reject`, {})).body.status).toBe('discarded');
    expect((await approve(change)).body.code).toBe('change_decided');
  });

  test('of two restocks from one count, the second is stale', async () => {
    const id = await shop.addProduct();
    const [first, second] = [await restock(id), await restock(id)];
    await approve(first);
    await shop.buy(id, 5);
    expect((await approve(second)).body.code).toBe('change_stale');
  });

  test('a key that may stage need not be one that may approve', async () => {
    const scopes = ['catalog:read', 'changes:write'];
    const { key } = (await shop.admin.post<Json>('/operators', { name: 'Chat host', scopes })).body;
    const host = await connect(key);
    const { change } = await host.call('stage_price_update', { items: [{ product_id: 'tote', percent: 5 }] });
    expect(change.staged_by.name).toBe('Chat host');
    expect(
      (await new JsonClient(`${shop.info.url}/admin`, key).post(`/changes/${change.id}/approve`, {})).status,
    ).toBe(403);
    expect(await host.refusal('get_business_snapshot')).toMatch(/needs the scope orders:read/);
  });
});

test("Evertill's own backends keep the contract, and a failed rule is reported", async () => {
  const buyer = await shopper(await customerToken('c1'));
  await buyer.add('mug');
  await payAt(await buyer.handoff());
  const before = await listing('tee-striped');
  const { code, stdout } = await shop.run('check', 'backends', 'tee-striped', '--customer', 'c1');
  expect(stdout).not.toMatch(/FAILED|not checked/);
  expect([code, stdout.match(/^passed/gm)?.length]).toEqual([0, 22]);
  expect(await listing('tee-striped')).toEqual(before);
  expect(await shop.run('check', 'backends', 'mug')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('mug must be a family'),
  });
});

test('without a model, the assistants say that they need one', async () => {
  expect(await shop.admin.post('/conversations', {})).toMatchObject({
    status: 409,
    body: { code: 'no_model' },
  });
  expect(await shop.run('chat')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('shopping assistant needs a model'),
  });
});
