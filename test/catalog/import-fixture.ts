import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach } from '@jest/globals';
import { importCatalog, type ImportOptions } from '../../src/catalog/import/import-catalog.ts';
import { listProducts } from '../../src/catalog/product-store.ts';
import type { Stocked } from '../../src/catalog/product.ts';
import type { Database } from '../../src/db/database.ts';
import { openTestDatabase } from '../support/databases.ts';

export const SHOPIFY_HEADER =
  'Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price,Variant Inventory Qty';

export const shopifyCsv = (...rows: string[]) => [SHOPIFY_HEADER, ...rows, ''].join('\n');

export const sample = (name: string) => readFile(join('test/catalog/samples', name), 'utf8');

/** Gives each test an empty shop in USD. */
export function useShop() {
  let files = 0;
  const shop = {
    folder: '',
    database: undefined as unknown as Database,
    async write(content: string | Uint8Array) {
      const file = join(shop.folder, `catalog-${files++}`);
      await writeFile(file, content);
      return file;
    },
    async import(content: string | Uint8Array, options: Partial<ImportOptions> = {}) {
      return importCatalog({
        file: await shop.write(content),
        database: shop.database,
        currency: 'USD',
        ...options,
      });
    },
    async read(content: string | Uint8Array, options: Partial<ImportOptions> = {}) {
      return importCatalog({ file: await shop.write(content), dryRun: true, ...options });
    },
    async products() {
      const products = await listProducts(shop.database.read, '', 10_000);
      return Object.fromEntries(products.map((product) => [product.id, product as Stocked]));
    },
  };
  beforeEach(async () => {
    shop.folder = await mkdtemp(join(tmpdir(), 'evertill-catalog-'));
    shop.database = await openTestDatabase(shop.folder);
  });
  afterEach(async () => {
    await shop.database.close();
    await rm(shop.folder, { recursive: true });
  });
  return shop;
}
