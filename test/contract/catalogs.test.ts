import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { importCatalog } from '../../src/catalog/import/import-catalog.ts';
import { priceAt } from '../../src/catalog/product.ts';
import { sum } from '../../src/money/arithmetic.ts';
import { useShop } from '../catalog/import-fixture.ts';

// Real exports and feeds, whose licences keep them out of this repository.
const FOLDER = '../shared/data/catalogs';
const COUNTED_ON = Date.UTC(2027, 0, 4, 12);

const { files } = JSON.parse(readFileSync(join(FOLDER, 'expected.json'), 'utf8'));
const shop = useShop();

it.each(Object.keys(files))('imports %s with its known counts and prices', async (name) => {
  const expected = files[name];
  const currency = expected.spot_prices[0].currency ?? 'USD';
  const options = { file: join(FOLDER, name), database: shop.database, currency };
  expect(await importCatalog(options)).toMatchObject({
    plain: expected.plain_products,
    families: expected.families,
    variants: expected.variants,
    purchasable: expected.purchasable,
  });

  const products = Object.values(await shop.products());
  const sellables = products.filter(({ kind }) => kind === 'plain' || kind === 'variant');
  expect(products).toHaveLength(expected.units + expected.families);
  expect(sum(sellables, (product) => priceAt(product, COUNTED_ON))).toBe(expected.sum_of_prices_minor);
  for (const { key, sku, price_minor } of expected.spot_prices) {
    const matches = sellables.filter((product) =>
      sku ? product.sku === sku : key.startsWith(`${product.id} |`),
    );
    expect(matches.map((product) => priceAt(product, COUNTED_ON))).toEqual([price_minor]);
  }
  expect((await importCatalog(options)).changes?.unchanged).toBe(products.length);
});
