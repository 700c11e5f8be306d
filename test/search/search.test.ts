import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { pino } from 'pino';
import { findProduct, saveProduct } from '../../src/catalog/product-store.ts';
import { catalogRevision } from '../../src/catalog/revision-store.ts';
import { CatalogIndex } from '../../src/catalog/search/catalog-index.ts';
import { Search, type SearchQuestion } from '../../src/catalog/search/search.ts';
import { useShop } from '../catalog/import-fixture.ts';
import { openTestDatabase } from '../support/databases.ts';
import { family, plain, soon } from './products.ts';

const shop = useShop();
let index: CatalogIndex;
let search: Search;

const CATALOG = [
  ...family('mattress', 'Foam Mattress', { category: 'Home > Beds' }, [
    { optionValues: { Size: 'Twin' }, price: 20000, stock: 0 },
    { optionValues: { Size: 'Queen' }, price: 30000, stock: 2, sku: 'MAT-Q-01' },
    { optionValues: { Size: 'King' }, price: 40000, stock: 3 },
    { optionValues: { Size: 'Cot' }, price: 100, active: false },
  ]),
  plain('cover', 'Cover', { description: 'Fits any mattress.', category: 'Home > Bedding', price: 2500 }),
  plain('mug', 'Café Mug', { category: 'Home', price: 900, sale: { price: 700, endsAt: 1000 } }),
  plain('torch', 'Torch with Batteries', { stock: 0 }),
  plain('tea', '緑茶ギフト', { stock: 0, backorder: true }),
  plain('draft', 'Secret Mattress', { active: false }),
];

beforeEach(async () => {
  await shop.database.transaction(async (sql) => {
    for (const product of CATALOG) await saveProduct(sql, product);
  });
  index = new CatalogIndex(shop.database.read, pino({ enabled: false }));
  search = new Search(shop.database.read, index);
});
afterEach(() => index.close());

const ids = async (question: SearchQuestion, now?: number) =>
  (await search.find(question, now)).hits.map((hit) => hit.product.id);

describe('text', () => {
  test.each([
    ['a title before a description', 'mattress', ['mattress', 'cover']],
    ['a dropped letter', 'matress', ['mattress', 'cover']],
    ['swapped letters', 'faom', ['mattress']],
    ['the start of a word', 'batt', ['torch']],
    ['another number', 'battery', ['torch']],
    ['no accent', 'CAFE', ['mug']],
    ['an option value', 'king mattress', ['mattress']],
    ['a SKU', 'matq01', ['mattress']],
    ['a sentence', 'a mug for my unicorn', ['mug']],
    ['Japanese', '緑茶', ['tea']],
    ['a variant off sale', 'cot', []],
    ['a draft', 'secret', []],
    ['only punctuation', `'"%*`, []],
  ])('%s', async (_, query, expected) => {
    expect(await ids({ query })).toEqual(expected);
  });

  test('says when nothing has every word', async () => {
    expect(await search.find({ query: 'foam mattress' })).toMatchObject({ isPartial: false });
    expect(await search.find({ query: 'foam mug' })).toMatchObject({ isPartial: true, total: 2 });
  });
});

describe('filters', () => {
  test.each<[SearchQuestion, string[]]>([
    [{}, ['cover', 'mattress', 'mug', 'tea', 'torch']],
    [{ inStock: true }, ['cover', 'mattress', 'mug', 'tea']],
    [{ categories: ['home'] }, ['cover', 'mattress', 'mug']],
    [{ categories: ['Home>Beds', 'Home > Bed'] }, ['mattress']],
    [{ options: { size: ['king', 'huge'] } }, ['mattress']],
    [{ options: { size: 'king' }, maxPrice: 39999 }, []],
    [{ options: { size: 'twin' }, inStock: true }, []],
    [{ minPrice: 2500, maxPrice: 20000 }, ['cover', 'mattress']],
  ])('%j', async (question, expected) => {
    expect(await ids(question)).toEqual(expected);
  });

  test('a sale price counts while it lasts', async () => {
    expect(await ids({ maxPrice: 700 }, 999)).toEqual(['mug']);
    expect(await ids({ maxPrice: 700 }, 1000)).toEqual([]);
  });
});

test("a family's figures follow its sales, which leave the index alone", async () => {
  const hit = async () => (await search.find({ query: 'foam' })).hits[0];
  expect(await hit()).toMatchObject({ price: 30000, lowestPrice: 20000, highestPrice: 40000, stock: 5 });
  const revision = await catalogRevision(shop.database.read);

  await shop.database.transaction((sql) => sql`UPDATE products SET reserved = 2 WHERE id = 'mattress-1'`);
  expect(await hit()).toMatchObject({ price: 40000, inStock: true });
  await shop.database.transaction((sql) => sql`UPDATE products SET stock = 0 WHERE id = 'mattress-2'`);
  expect(await hit()).toMatchObject({ price: 20000, inStock: false });
  expect(await ids({ inStock: true, limit: 2 })).toEqual(['cover', 'mug']);
  expect(await catalogRevision(shop.database.read)).toBe(revision);
});

test('pages list everything once', async () => {
  const seen: string[] = [];
  let offset: number | undefined = 0;
  while (offset !== undefined) {
    const page = await search.find({ limit: 2, offset });
    seen.push(...page.hits.map((hit) => hit.product.id));
    offset = page.nextOffset;
  }
  expect(seen).toEqual(await ids({}));
  expect(await search.find({ offset: 99 })).toMatchObject({ hits: [], total: 5, nextOffset: undefined });
});

test("notices another connection's edit, and an import", async () => {
  expect(await ids({ query: 'beaker' })).toEqual([]);
  const other = await openTestDatabase(shop.folder);
  const mug = await findProduct(other.read, 'mug');
  await other.transaction((sql) => saveProduct(sql, { ...plain('mug', ''), ...mug, title: 'Beaker' }));
  await other.close();
  await soon(async () => expect(await ids({ query: 'beaker' })).toEqual(['mug']));

  await shop.import(
    'Handle,Title,Option1 Name,Option1 Value,Variant Price\nlamp,Lamp,Title,Default Title,5\n',
  );
  await soon(async () => expect(await ids({ query: 'lamp' })).toEqual(['lamp']));
});
