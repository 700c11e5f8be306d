import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { importCatalog } from '../../src/catalog/import/import-catalog.ts';
import { listProducts, saveProduct } from '../../src/catalog/product-store.ts';
import { availableUnits, priceAt, type Sellable } from '../../src/catalog/product.ts';
import { openTestDatabase } from '../support/databases.ts';
import { evertill } from '../support/processes.ts';
import { makeShopFolder } from '../support/shop.ts';

const DAY = 86_400_000;
const FORMULA = '=SUM(1,2)';

const product = (id: string, more: Partial<Sellable> = {}): Sellable => ({
  kind: 'plain',
  id,
  title: id,
  active: true,
  price: 1000,
  stock: 5,
  backorder: false,
  digital: false,
  taxClass: 'standard',
  ...more,
});

const ODD_PRODUCTS = [
  product('formula', {
    title: FORMULA,
    description: '@note\twith a tab\nand a line',
    brand: '+plus',
    category: '-minus',
  }),
  product('marks', { title: '22" screen & stand; café, 😀', description: 'A bell \u0007 here' }),
  product('on-sale', { sale: { price: 750, startsAt: Date.now() - DAY, endsAt: Date.now() + DAY } }),
  product('open-sale', { sale: { price: 800 } }),
  product('sale-to-come', { sale: { price: 500, startsAt: Date.now() + DAY } }),
  product('on-order', { stock: 0, backorder: true }),
  product('draft', { active: false }),
  ...Array.from({ length: 250 }, (_, index) => product(`filler-${index}`, { price: 100 + index })),
];

let folder: string, onSale;

const exported = (...args) =>
  evertill(['feed', 'export', '--shop', join(folder, 'shop'), '--data', join(folder, 'data'), ...args]);

async function importInto(data: string, file: string, more: Sellable[] = []) {
  const database = await openTestDatabase(join(folder, data));
  const report = await importCatalog({ file, database, currency: 'USD' });
  expect(report.skipped).toEqual([]);
  await database.transaction(async (sql) => {
    for (const each of more) await saveProduct(sql, each);
  });
  const products = await listProducts(database.read, '', 1000);
  await database.close();
  return products.flatMap((each) =>
    each.kind !== 'family' && each.active
      ? {
          id: each.id,
          title: each.title,
          price: priceAt(each, Date.now()),
          isAvailable: availableUnits(each) > 0,
        }
      : [],
  );
}

beforeAll(async () => {
  folder = await makeShopFolder({ feeds: { productUrl: 'https://shop.example/products/{id}' } });
  onSale = await importInto('data', join(folder, 'shop', 'catalog.csv'), ODD_PRODUCTS);
});
afterAll(() => rm(folder, { recursive: true }));

test.each(['acp.jsonl', 'openai.jsonl', 'openai.csv', 'openai.tsv', 'google.xml', 'google.tsv'])(
  '%s imports again to the same items, titles, prices and availability',
  async (name) => {
    const file = join(folder, name);
    const { code, stderr } = await exported('--format', name.split('.')[0], '--out', file);
    expect([code, stderr]).toEqual([0, expect.stringContaining(`Exported ${onSale.length} items.`)]);
    expect(await importInto(`data-${name}`, file)).toEqual(onSale);
  },
);

test.each([
  ['openai', 'csv', ','],
  ['google', 'tsv', '\t'],
])('text in the %s %s stays text', async (format, type, delimiter) => {
  const file = join(folder, `text.${type}.gz`);
  const { stderr } = await exported('--format', format, '--out', file);
  const rows = parse<Record<string, string>>(gunzipSync(await readFile(file)), { delimiter, columns: true });
  expect(rows.flatMap(Object.values).filter((cell) => /^[=+\-@\t\r]/.test(cell))).toEqual([]);
  const row = rows.find(({ title }) => title === `'${FORMULA}`);
  expect(row?.url ?? row?.link).toBe('https://shop.example/products/formula');
  expect(stderr).toMatch(/Warning: \d+ have no image_(url|link), such as /);
});

test("writes ACP's metadata.json, and a list price beside a sale", async () => {
  await exported('--out', join(folder, 'products.jsonl'), '--feed-id', 'feed_1');
  expect(JSON.parse(await readFile(join(folder, 'metadata.json'), 'utf8'))).toMatchObject({
    id: 'feed_1',
    target_country: 'US',
  });
  const line = (await readFile(join(folder, 'products.jsonl'), 'utf8'))
    .split('\n')
    .find((each) => each.includes('"on-sale"'));
  expect(JSON.parse(line).variants).toMatchObject([
    { price: { amount: 750, currency: 'USD' }, list_price: { amount: 1000 } },
  ]);
});

test.each([
  [['--format', 'google', '--out', 'feed.csv'], '--out must end in .xml or .tsv'],
  [['--feed-id', 'feed_1'], '--feed-id goes with'],
  [['--data', 'FOLDER/none'], 'holds no shop'],
  [['--out', 'FOLDER/none/feed.jsonl'], 'Cannot write'],
])('refuses %j and writes nothing', async (args, cause) => {
  const before = await readdir(folder);
  const { code, stdout, stderr } = await exported(...args.map((arg) => arg.replace('FOLDER', folder)));
  expect([code, stdout, stderr]).toEqual([1, '', expect.stringContaining(cause)]);
  expect(await readdir(folder)).toEqual(before);
});
