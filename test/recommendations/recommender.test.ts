import { afterEach, beforeEach, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { pino } from 'pino';
import { saveProduct } from '../../src/catalog/product-store.ts';
import type { Product } from '../../src/catalog/product.ts';
import { CatalogIndex } from '../../src/catalog/search/catalog-index.ts';
import { bumpHistoryRevision, savePastOrder } from '../../src/recommendations/basket-store.ts';
import { Recommender } from '../../src/recommendations/recommender.ts';
import { useShop } from '../catalog/import-fixture.ts';
import { family, plain, soon } from '../search/products.ts';

const shop = useShop();
let index: CatalogIndex;
let recommender: Recommender;

const sized = (...sizes: string[]) =>
  sizes.map((size, at) => ({ optionValues: { Size: size }, price: 1000 + at }));
const CATALOG = [
  plain('kettle', 'Steel Kettle', { category: 'Kitchen' }),
  plain('pan', 'Frying Pan', { category: 'Kitchen' }),
  plain('travel-kettle', 'Travel Kettle', { category: 'Kitchen' }),
  plain('gone', 'Copper Kettle', { category: 'Kitchen', stock: 0 }),
  plain('draft', 'Glass Kettle', { category: 'Kitchen', active: false }),
  plain('descaler', 'Descaler'),
  plain('soap', 'Soap'),
  ...family('tee', 'Plain Shirt', { category: 'Clothes' }, sized('S', 'M', 'L')),
  ...family('polo', 'Polo Shirt', { category: 'Clothes' }, sized('S', 'M', 'L')),
];

const save = (products: Product[]) =>
  shop.database.transaction(async (sql) => {
    for (const product of products) await saveProduct(sql, product);
  });

const sold = (...baskets: [string[], string?][]) =>
  shop.database.transaction(async (sql) => {
    for (const [at, [productIds, customerId]] of baskets.entries()) {
      await savePastOrder(sql, { id: `order-${at}`, placedAt: at * 60_000, productIds, customerId });
    }
    await bumpHistoryRevision(sql);
  });

const ids = async (productIds: string[], customerId?: string) =>
  (await recommender.recommend({ productIds, customerId })).map((each) => each.productId);

beforeEach(async () => {
  await save(CATALOG);
  const log = pino({ enabled: false });
  index = new CatalogIndex(shop.database.read, log);
  recommender = new Recommender(shop.database.read, index, log);
  await recommender.ready();
});
afterEach(() => Promise.all([index.close(), recommender.close()]));

test('a shop without orders suggests by title, then by category, then whatever is in stock', async () => {
  expect(await recommender.recommend({ productIds: ['kettle'] })).toMatchObject([
    { productId: 'travel-kettle', price: 1000, score: 1, reason: 'Similar to Steel Kettle' },
    { productId: 'pan', basis: 'similar' },
    { reason: 'Also in stock' },
  ]);
});

test('what sells together comes first, without anyone asking for training', async () => {
  await sold([['kettle', 'descaler']], [['kettle', 'descaler']], [['soap', 'pan']]);
  await soon(async () => {
    const [first] = await recommender.recommend({ productIds: ['kettle'] });
    expect(first).toMatchObject({
      productId: 'descaler',
      reason: 'Customers have bought this with Steel Kettle',
    });
  });
});

test("a buyer's orders count for that buyer alone", async () => {
  await sold([['soap'], 'customer-1'], [['descaler']], [['descaler']]);
  await recommender.catchUp();
  const ask = (customerId?: string) => recommender.candidates({ productIds: ['tee-0'], customerId }, 10);
  expect((await ask('customer-1'))[0]).toMatchObject({ productId: 'soap', basis: 'bought_before' });
  expect(await ask('customer-2')).toEqual(await ask());
  expect((await ask()).map(({ basis }) => basis)).not.toContain('bought_before');
});

test("a family is offered in the cart's size, or in another when that has just been reserved", async () => {
  expect((await ids(['tee-2']))[0]).toBe('polo-2');
  await shop.database.transaction((sql) => sql`UPDATE products SET reserved = stock WHERE id = 'polo-2'`);
  expect((await ids(['tee-2']))[0]).toBe('polo-0');
});

test('a new product is suggested soon', async () => {
  await sold([['soap', 'descaler']]);
  await recommender.catchUp();
  await save([plain('big-kettle', 'Big Steel Kettle', { category: 'Kitchen' })]);
  await soon(async () => expect(await ids(['kettle'])).toContain('big-kettle'));
});

test('any cart and stock give as many as there are, all in stock, and none from the cart', async () => {
  await sold([['kettle', 'gone', 'draft', 'tee-1']], [['gone', 'pan', 'deleted'], 'customer-1']);
  await recommender.catchUp();
  const sellable = CATALOG.filter((product) => product.kind !== 'family');
  const listingOf = (id: string) => sellable.find((product) => product.id === id)?.familyId ?? id;
  const someIds = fc.subarray([...CATALOG.map(({ id }) => id), 'unknown']);
  await fc.assert(
    fc.asyncProperty(someIds, someIds, async (cart, taken) => {
      // The variants of a family sell out together, as only two of them are tried.
      const reserved = sellable.filter(({ id }) => taken.includes(listingOf(id))).map(({ id }) => id);
      await shop.database.transaction(
        (sql) =>
          sql`UPDATE products SET reserved = CASE WHEN id IN (${['', ...reserved]}) THEN 10 ELSE 0 END`,
      );
      const barred = [...cart, ...reserved, 'gone', 'draft'].map(listingOf);
      const allowed = new Set(sellable.map(({ id }) => listingOf(id)).filter((id) => !barred.includes(id)));
      const suggested = (await ids(cart, 'customer-1')).map(listingOf);
      expect(new Set(suggested).size).toBe(Math.min(3, allowed.size));
      expect([...allowed]).toEqual(expect.arrayContaining(suggested));
    }),
    { seed: 1, numRuns: 100 },
  );
});

test('learned weights overrule the fixed ones where the orders teach otherwise', async () => {
  // In this shop nobody buys a thing twice, and everyone buys a lamp with its own shade.
  const pairs = Array.from({ length: 1500 }, (_, at) => [`lamp-${at}`, `shade-${at}`]);
  await save(pairs.flatMap((pair, at) => pair.map((id) => plain(id, `${id.split('-')[0]} model${at}`))));
  await soon(async () => expect((await index.current()).slots.has('lamp-0')).toBe(true));
  const history = pairs.slice(1).map((pair, at): [string[], string] => [pair, `customer-${at % 50}`]);

  await sold(...history.slice(0, 400));
  await recommender.catchUp();
  expect((await ids(['lamp-0'], 'customer-1'))[0]).not.toBe('shade-0');

  await sold(...history);
  await recommender.catchUp();
  expect((await ids(['lamp-0'], 'customer-1'))[0]).toBe('shade-0');
}, 60_000);
