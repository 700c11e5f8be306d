import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { type CartResult, Carts } from '../../src/carts/carts.ts';
import { findProduct, saveProduct } from '../../src/catalog/product-store.ts';
import type { Product } from '../../src/catalog/product.ts';
import { BuyerLinks } from '../../src/checkout/links.ts';
import { loadShop } from '../../src/config/shop.ts';
import { useShop } from '../catalog/import-fixture.ts';

const DAY = 86_400_000;
const origin = { caller: 'agent_a', protocol: 'ucp', version: '2026-04-08' };
const noKey = { input: null };
const mugs = (quantity: number) => ({ items: [{ productId: 'mug', quantity }] });

const store = useShop();
let carts: Carts;

beforeEach(async () => {
  const shop = { ...(await loadShop('examples/demo-shop')), publicUrl: 'https://shop.example' };
  await store.import(
    'Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price,Variant Inventory Tracker,Variant Inventory Qty\n' +
      'mug,Mug,Title,Default Title,MUG,14.00,shopify,5\ntote,Tote,Title,Default Title,TOTE,18.00,shopify,5\n',
  );
  const links = new BuyerLinks(shop.publicUrl, 'secret');
  carts = new Carts({ shop, secret: 'secret', database: store.database, links });
});
afterEach(() => void jest.restoreAllMocks());

function cartOf(result: CartResult) {
  if (result.kind !== 'ok') throw new Error(`Expected a cart, got ${JSON.stringify(result)}`);
  return result.cart;
}
const open = async (request = mugs(2)) => {
  const { id } = cartOf(await carts.create(origin, request, noKey));
  return { id, caller: origin.caller };
};
const changeMug = (changes: object) =>
  store.database.transaction(async (sql) =>
    saveProduct(sql, { ...(await findProduct(sql, 'mug')), ...changes } as Product),
  );
const count = async () => (await store.database.read`SELECT id FROM carts`).length;

test('is priced on each read, needs no address, and reserves nothing', async () => {
  const ref = await open();
  expect((await carts.get(ref))?.quote).toMatchObject({ totals: { total: 2800 }, problems: [] });
  await changeMug({ price: 1000 });
  expect((await carts.get(ref))?.quote.totals.total).toBe(2000);
  expect(await findProduct(store.database.read, 'mug')).toMatchObject({ stock: 5, reserved: 0 });
});

test('takes more than is in stock, and says so', async () => {
  const { quote } = cartOf(await carts.create(origin, mugs(6), noKey));
  expect(quote.problems).toMatchObject([{ code: 'out_of_stock', subject: { field: 'line', index: 0 } }]);
});

test('stays readable when a product goes off sale or becomes a family', async () => {
  const ref = await open({ items: [...mugs(1).items, { productId: 'tote', quantity: 1 }] });
  await changeMug({ active: false });
  expect((await carts.get(ref))?.quote.problems).toMatchObject([{ code: 'out_of_stock' }]);
  await changeMug({ kind: 'family' });
  expect((await carts.get(ref))?.quote).toMatchObject({
    lines: [{ id: 'li_2', productId: 'tote' }],
    problems: [{ code: 'invalid' }],
  });
});

test('a refused or oversized write changes nothing and leaves its key free', async () => {
  const ref = await open();
  const unknown = { items: [{ productId: 'nope', quantity: 1 }] };
  expect(await carts.replace(ref, unknown, { key: 'k', input: 1 })).toMatchObject({
    refusal: { code: 'unknown_item' },
  });
  const huge = { ...mugs(1), extras: { note: 'x'.repeat(200_000) } };
  await expect(carts.replace(ref, huge, noKey)).rejects.toMatchObject({ status: 413 });
  expect((await carts.get(ref))?.request).toEqual(mugs(2));
  expect((await carts.replace(ref, mugs(3), { key: 'k', input: 2 })).kind).toBe('ok');
});

test("a stranger's cart is absent", async () => {
  const ref = await open();
  const stranger = { ...ref, caller: 'agent_b' };
  expect(await carts.get(stranger)).toBeUndefined();
  expect(await carts.replace(stranger, mugs(1), noKey)).toEqual({ kind: 'not_found' });
  expect(await carts.cancel(stranger, noKey)).toEqual({ kind: 'not_found' });
  expect((await carts.get(ref))?.request).toEqual(mugs(2));
});

test('one key makes one cart for each caller, and conflicts with other input', async () => {
  const create = (input: number, caller = origin.caller) =>
    carts.create({ ...origin, caller }, mugs(1), { key: 'k', input });
  const results = await Promise.all([create(1), create(1), create(1)]);
  expect(results).toMatchObject([{ replayed: false }, { replayed: true }, { replayed: true }]);
  expect(new Set(results.map((result) => cartOf(result).id)).size).toBe(1);
  expect(await create(2)).toEqual({ kind: 'conflict' });
  expect(await create(1, 'agent_b')).toMatchObject({ replayed: false });
  expect(await count()).toBe(2);
});

test('a late retry gets its first answer and undoes nothing', async () => {
  const ref = await open();
  await carts.replace(ref, mugs(3), { key: 'a', input: 3 });
  await carts.replace(ref, mugs(4), { key: 'b', input: 4 });
  expect(cartOf(await carts.replace(ref, mugs(3), { key: 'a', input: 3 })).request).toEqual(mugs(3));
  expect((await carts.get(ref))?.request).toEqual(mugs(4));

  await carts.cancel(ref, { key: 'c', input: null });
  expect(await carts.cancel(ref, { key: 'c', input: null })).toMatchObject({ kind: 'ok', replayed: true });
  expect(await carts.cancel(ref, noKey)).toEqual({ kind: 'not_found' });
  expect(await carts.get(ref)).toBeUndefined();
});

test('changes made at once all count', async () => {
  const ref = await open(mugs(1));
  const addOne = () => carts.replace(ref, ({ items }) => mugs((items[0]?.quantity ?? 0) + 1), noKey);
  await Promise.all([addOne(), addOne(), addOne()]);
  expect((await carts.get(ref))?.request).toEqual(mugs(4));
});

test('expires a week after its last change, and is then deleted', async () => {
  const start = Date.now();
  const ref = await open();
  const clock = jest.spyOn(Date, 'now').mockReturnValue(start + 6 * DAY);
  await carts.replace(ref, mugs(1), noKey);
  clock.mockReturnValue(start + 12 * DAY);
  expect(await carts.get(ref)).toBeDefined();
  clock.mockReturnValue(start + 13 * DAY);
  expect(await carts.get(ref)).toBeUndefined();
  expect(await carts.replace(ref, mugs(1), noKey)).toEqual({ kind: 'not_found' });
  expect(await count()).toBe(0);
});
