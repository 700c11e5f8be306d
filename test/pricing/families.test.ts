import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { saveProduct } from '../../src/catalog/product-store.ts';
import { quoteRequest } from '../../src/checkout/quoting.ts';
import type { Database } from '../../src/db/database.ts';
import { openTestDatabase } from '../support/databases.ts';
import { addressAt, productWith, shopWith } from './fixtures.ts';

let folder: string;
let database: Database;
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'evertill-'));
  database = await openTestDatabase(folder);
  await database.transaction(async (sql) => {
    await saveProduct(sql, { kind: 'family', id: 'cap', title: 'Cap', active: true, options: {} });
    for (const [id, stock, active] of [
      ['s', 0, true],
      ['m', 1, true],
      ['l', 5, true],
      ['xl', 5, false],
    ] as const) {
      await saveProduct(sql, productWith({ kind: 'variant', familyId: 'cap', id, title: id, stock, active }));
    }
  });
});
afterAll(async () => {
  await database.close();
  await rm(folder, { recursive: true });
});

function quote(productId: string, quantity: number) {
  const request = { items: [{ productId, quantity }], address: addressAt('US'), preselectShipping: true };
  return quoteRequest(database.read, shopWith({}), { checkoutId: 'cs_1', request, shown: [] });
}

test('buying a family names its variants that are on sale', async () => {
  expect(await quote('cap', 1)).toMatchObject({
    refusal: { code: 'variant_required', text: expect.stringMatching(/variants: l, m, s\.$/) },
  });
});

test.each([
  ['s', 1, 's is out of stock. In stock instead: l, m.'],
  ['m', 2, 'm has only 1 in stock. In stock instead: l.'],
  ['l', 6, 'l has only 5 in stock.'],
])('%s, %i of them, names the siblings that have enough', async (id, quantity, text) => {
  expect(await quote(id, quantity)).toMatchObject({ quote: { problems: [{ code: 'out_of_stock', text }] } });
});
