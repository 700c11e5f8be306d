import { describe, expect, test } from '@jest/globals';
import { saveProduct } from '../../src/catalog/product-store.ts';
import { pastOrdersBefore } from '../../src/recommendations/basket-store.ts';
import { measure } from '../../src/recommendations/eval/evaluate.ts';
import { readHistory } from '../../src/recommendations/history/read-history.ts';
import { useShop } from '../catalog/import-fixture.ts';
import { plain } from '../search/products.ts';
import { evertill } from '../support/processes.ts';

const shop = useShop();
const HEADER = 'order_id,customer_id,date,product_id';
const csv = (...rows: string[]) => shop.write([...rows, ''].join('\n'));
const stored = () => pastOrdersBefore(shop.database.read, { placedAt: Date.now(), id: '' });

describe('reading', () => {
  test("takes Shopify's order export, and no email address from it", async () => {
    const file = await csv(
      'Name,Email,Created at,Lineitem name,Lineitem sku',
      '#1001,buyer@example.com,2020-03-01 10:00:00 -0500,Mug,MUG',
      '#1001,,,Tea,TEA',
    );
    expect((await readHistory({ file })).orders).toEqual([
      { id: '#1001', placedAt: Date.parse('2020-03-01T15:00Z'), productIds: ['MUG', 'TEA'] },
    ]);
  });

  test("joins an order's scattered rows, and skips faulty ones with the reason", async () => {
    const rows = ['1;c;2020-01-01;a', '2;0;2020-01-02;a', '1;c;2020-01-01;b', '1;c;2020-01-01;b'];
    const faulty = ['3;;2020-02-30;a', '4;;2999-01-01;a', '5;;2020-01-01;'];
    const { orders, skipped } = await readHistory({
      file: await csv('Order ID;Customer ID;Date;SKU', ...rows, ...faulty),
    });
    expect(orders.map(({ customerId, productIds }) => [customerId, productIds])).toEqual([
      ['c', ['a', 'b']],
      [undefined, ['a']],
    ]);
    expect(skipped).toEqual([
      { row: 6, reason: expect.stringContaining('is not a date') },
      { row: 7, reason: 'its date is in the future' },
      { row: 8, reason: 'it has no product id or SKU' },
    ]);
  });

  test.each([
    [['title,price', 'Mug,3'], /needs a header row with the columns order_id, product_id, date/],
    [[HEADER], /holds no orders/],
    [[HEADER, '1,,3/4/2020,a'], /Row 2: the date "3\/4\/2020" is ambiguous. Pass --date-order/],
  ])('refuses %j', async (rows, message) => {
    await expect(readHistory({ file: await csv(...rows) })).rejects.toThrow(message);
  });
});

test('the command resolves SKUs, can be repeated, and can be undone', async () => {
  await shop.database.transaction((sql) => saveProduct(sql, plain('mug', 'Mug', { sku: 'MUG-1' })));
  const file = await csv(HEADER, '1,c,2020-01-01,MUG-1', '1,c,2020-01-01,lost');
  const run = async (...args: string[]) =>
    (await evertill(['history', ...args, '--data', shop.folder])).stdout;

  expect(await run('import', file, '--dry-run')).toMatch(/^Would import orders from 2020-01-01/);
  expect(await stored()).toEqual([]);
  await run('import', file);
  expect(JSON.parse(await run('import', file, '--json'))).toMatchObject({
    orders: 1,
    unknownProducts: ['lost'],
  });
  expect(await stored()).toMatchObject([{ customerId: 'c', productIds: ['mug', 'lost'] }]);
  await run('clear');
  expect(await stored()).toEqual([]);
}, 60_000);

describe('evaluation', () => {
  test('counts a hit within the first five, and discounts it by rank', async () => {
    const cases = ['a', 'c', 'f', 'z'].map((hidden) => ({ hidden, question: { productIds: [] } }));
    expect(await measure(() => [...'abcdef'], cases)).toEqual({ hit5: 0.5, ndcg5: 1.5 / 4 });
  });

  test('learns from the first baskets only', async () => {
    const ids = Array.from({ length: 60 }, (_, at) => `p${at + 10}`);
    const products = await csv('id,title,price', ...ids.map((id) => `${id},${id},1.00`));
    const evaluate = async (...later: string[]) => {
      const rows = [...Array(20).keys()].flatMap((order) =>
        (order < 16 ? ['p30', 'p60'] : later).map((id) => `${order},,2020-01-${order + 1},${id}`),
      );
      const files = ['--products', products, '--baskets', await csv(HEADER, ...rows)];
      return JSON.parse(
        (await evertill(['eval', 'recommendations', ...files, '--seed', '1', '--json'])).stdout,
      );
    };
    const [found, missed] = [
      { hit5: 1, ndcg5: 1 },
      { hit5: 0, ndcg5: 0 },
    ];
    expect(await evaluate('p30', 'p60')).toEqual({
      popularity: found,
      tfidf: missed,
      cooccurrence: found,
      cooccurrence_history: found,
      evertill: found,
    });
    expect(await evaluate('p40', 'p50')).toMatchObject({ cooccurrence: missed, evertill: missed });
  }, 60_000);
});
