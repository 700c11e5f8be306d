import { createHmac, randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { SAMPLE_ADDRESS } from '../../src/client/acp-buyer.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop, type Json } from '../support/shop.ts';

const SECRETS = ['n'.repeat(32), 'o'.repeat(32)];

let shop: DevShop;
let receiver: Awaited<ReturnType<typeof startReceiver>>;
beforeAll(async () => {
  receiver = await startReceiver();
  shop = await DevShop.start(
    { orderExport: { webhookUrl: receiver.url }, webhooks: { firstRetryAfter: '50ms' } },
    { EVERTILL_ORDER_WEBHOOK_SECRETS: SECRETS.join(', ') },
  );
});
afterAll(async () => {
  await shop.close();
  receiver.close();
});

const now = () => new Date().toISOString();
const sync = (body: object, key: string = randomUUID()) => shop.admin.post<Json>('/inventory', body, key);
const feed = async (query: string) => (await shop.admin.get<Json>(`/order_feed?${query}`)).body;

describe('stock and price sync', () => {
  test('takes later sales off a count, but not earlier or canceled ones', async () => {
    const id = await shop.addProduct();
    await shop.buy(id, 1);
    const counted_at = now();
    await shop.buy(id, 2);
    await shop.admin.post(`/orders/${(await shop.buy(id, 4)).id}/cancel`, {});
    expect((await sync({ counted_at, items: [{ id, stock: 50 }] })).body).toEqual({
      updated: 1,
      skipped: [],
    });
    expect((await shop.stockOf(id)).stock).toBe(48);
  });

  test('applies a key once, and refuses it for another update', async () => {
    const id = await shop.addProduct();
    const send = (adjust: number) => sync({ items: [{ id, adjust, price: 2500 }] }, id);
    const answers = await Promise.all([send(5), send(5), send(5)]);
    expect(answers.map(({ body }) => body.updated)).toEqual([1, 1, 1]);
    expect((await send(6)).body.code).toBe('idempotency_conflict');
    expect((await shop.admin.get(`/products/${id}`)).body).toMatchObject({ stock: 15, price: 2500 });
  });

  test('names each item that it leaves alone', async () => {
    const [id, untracked] = [await shop.addProduct(), await shop.addProduct({ stock: null })];
    await sync({ items: [{ id, adjust: -7 }] });
    const { body } = await sync({
      counted_at: new Date(Date.now() - 60_000).toISOString(),
      items: [
        { id, stock: 9, price: 1 },
        { id: untracked, adjust: 1 },
        { id: 'nothing', price: 1 },
      ],
    });
    expect(body.skipped.map(({ reason }: Json) => reason)).toEqual([
      'count_outdated',
      'stock_not_tracked',
      'unknown_product',
    ]);
    expect((await shop.admin.get(`/products/${id}`)).body).toMatchObject({ stock: 3, price: 2000 });
  });

  test.each([
    ['$.counted_at', { items: [{ id: 'a', stock: 1 }] }],
    ['$.counted_at', { counted_at: '2999-01-01T00:00:00Z', items: [{ id: 'a', stock: 1 }] }],
    ['$.counted_at', { counted_at: '2001-01-01T00:00:00Z', items: [{ id: 'a', stock: 1 }] }],
    ['$.order_cursor', { order_cursor: '999999', items: [{ id: 'a', adjust: 1 }] }],
    ['$.items[0]', { items: [{ id: 'a' }] }],
    ['$.items[0].price', { items: [{ id: 'a', price: 19.99 }] }],
    [
      '$.items',
      {
        items: [
          { id: 'a', adjust: 1 },
          { id: 'a', adjust: 1 },
        ],
      },
    ],
  ])('refuses a faulty %s: %j', async (param, body) => {
    expect((await sync(body)).body.param).toBe(param);
  });

  test('a counted zero is not lifted by a feed that says "in stock"', async () => {
    const importAs = async (availability: string) => {
      const file = join(shop.folder, 'feed.csv');
      await writeFile(file, `id,title,price,availability\nlamp,Lamp,10.00 USD,${availability}\n`);
      expect(await shop.run('catalog', 'import', file)).toMatchObject({ code: 0 });
    };
    await importAs('out_of_stock');
    await sync({ counted_at: now(), items: [{ id: 'lamp', stock: 0 }] });
    await importAs('in_stock');
    expect((await shop.stockOf('lamp')).stock).toBe(0);
  });

  test('a lagging warehouse, raced against purchases, loses no sale and misses no change', async () => {
    const [byCursor, byTime] = [await shop.addProduct({ stock: 100 }), await shop.addProduct({ stock: 100 })];
    const opening = { counted_at: now(), items: [{ id: byTime, stock: 100 }] };
    const warehouse = { cursor: '0', stock: 100, seen: [] as Json[] };
    const readOn = async () => {
      const { data, next_cursor, has_more } = await feed(`cursor=${warehouse.cursor}&limit=3`);
      warehouse.cursor = next_cursor;
      warehouse.seen.push(...data);
      const isSale = ({ type, order }: Json) =>
        type === 'order.created' && order.lines[0].product_id === byCursor;
      warehouse.stock -= data.filter(isSale).length;
      return has_more;
    };
    const report = async () => {
      const items = [{ id: byCursor, stock: warehouse.stock }];
      const answers = await Promise.all([
        sync({ counted_at: now(), order_cursor: warehouse.cursor, items }),
        sync(opening),
      ]);
      expect(answers.map(({ body }) => body.updated)).toEqual([1, 1]);
    };

    let isSelling = true;
    const orders: Json[] = [];
    const selling = Promise.all(
      [byCursor, byCursor, byCursor, byTime, byTime, byTime].map(async (id) => {
        for (let count = 0; count < 5; count++) orders.push(await shop.buy(id));
      }),
    ).finally(() => (isSelling = false));
    while (isSelling) {
      await readOn();
      await report();
      // A later sync would repair a lost sale, so look after each one.
      for (const id of [byCursor, byTime]) {
        const sold = orders.filter(({ lines }) => lines[0].product_id === id).length;
        expect((await shop.stockOf(id)).stock).toBeLessThanOrEqual(100 - sold);
      }
    }
    await selling;
    for (const id of [byCursor, byTime]) expect(await shop.stockOf(id)).toEqual({ stock: 85, reserved: 0 });

    const statesOf = ({ id }: Json) =>
      warehouse.seen
        .filter(({ order }) => order.id === id)
        .map(({ revision, order }) => `${revision} ${order.payment.status}`);
    await eventually(async () => !(await readOn()) && orders.every((order) => statesOf(order).length > 1));
    for (const order of orders) expect(statesOf(order)).toEqual(['1 capturing', '2 captured']);
    expect(warehouse.stock).toBe(85);
  });
});

describe('order export', () => {
  test("the merchant's webhook is signed with each secret, retried, and in order", async () => {
    const id = await shop.addProduct();
    let failures = 2;
    receiver.answer = ({ raw }) => (raw.includes(id) && failures-- > 0 ? 500 : 200);
    const order = await shop.buy(id);
    await shop.admin.post(`/orders/${order.id}/ship`, {});
    await eventually(() => receiver.accepted(order.id).length === 2);

    const deliveries = receiver.accepted(order.id);
    expect(deliveries.map(({ body }) => [body.type, body.order.status])).toEqual([
      ['order.created', 'confirmed'],
      ['order.updated', 'shipped'],
    ]);
    for (const { raw, headers } of deliveries) {
      const [time = '', ...signatures] = String(headers['evertill-signature']).split(',');
      const signed = `${time.slice('t='.length)}.${raw}`;
      expect(signatures).toEqual(
        SECRETS.map((key) => `v1=${createHmac('sha256', key).update(signed).digest('hex')}`),
      );
    }
  });

  test('CSV keeps text as text, within its dates, and the command prints the same', async () => {
    const id = await shop.addProduct({ title: '@Crème, "brûlée"', price: 1999 });
    await shop.buy(id);
    const from = now();
    const address = { ...SAMPLE_ADDRESS, name: '=1+1', line_one: 'One\nTwo' };
    const { body: session } = await shop.buyer.create({
      items: [{ id, quantity: 2 }],
      fulfillment_details: { address },
    });
    await shop.buyer.complete(session.id, await shop.buyer.tokenize(session));
    const to = now();
    await shop.buy(id);

    const download = (rows: string) =>
      shop.admin.get<string>(`/order_export?rows=${rows}&from=${from}&to=${to}`);
    const table = (text: string) => parse(text, { bom: true, columns: true });
    const orders = await download('orders');
    expect(orders.headers['content-type']).toBe('text/csv; charset=utf-8');
    expect(table(orders.body)).toMatchObject([
      {
        name: "'=1+1",
        line_one: 'One\nTwo',
        subtotal: '39.98',
        fulfillment: '4.99',
        tax: '2.90',
        total: '47.87',
      },
    ]);
    const lines = table((await download('lines')).body);
    expect(lines).toMatchObject([{ title: `'@Crème, "brûlée"`, quantity: '2', unit_price: '19.99' }]);

    const { stdout } = await shop.run('orders', 'export', '--rows', 'lines', '--from', from, '--to', to);
    expect(stdout).toMatch(/^\uFEFF/);
    expect(table(stdout)).toEqual(lines);
    expect((await shop.run('orders', 'export', '--from', '2999-01-01')).stdout).toContain('order_id');
    expect((await shop.run('orders', 'export', '--from', '1/2/2027')).stderr).toContain(
      '--from: Write a date',
    );
  });
});
