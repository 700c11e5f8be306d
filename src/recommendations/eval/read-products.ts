import { quote, RowFault } from '../../catalog/import/faults.ts';
import { givenId } from '../../catalog/import/ids.ts';
import { plainDecimal } from '../../catalog/import/numbers.ts';
import type { Sellable } from '../../catalog/product.ts';
import { STANDARD_CLASS } from '../../pricing/tax.ts';
import { readRows, requiredIn, type Skipped } from '../history/read-rows.ts';

const ID = ['id', 'productid', 'sku'];
const TITLE = ['title', 'name'];

const IN_STOCK = {
  kind: 'plain',
  active: true,
  stock: null,
  backorder: false,
  digital: false,
  taxClass: STANDARD_CLASS,
} as const;

/** Reads `id` and `title`, and any `price` and `category`. Prices are only compared, so they need no currency. */
export async function readProducts(file: string): Promise<{ products: Sellable[]; skipped: Skipped[] }> {
  const products = new Map<string, Sellable>();
  const skipped = await readRows({ file }, { id: ID, title: TITLE }, (row) => {
    const id = givenId(requiredIn(row, 'id', ID));
    const written = row.text('price') ?? '0';
    const price = plainDecimal(written, '.');
    if (price === undefined) throw new RowFault(`the price ${quote(written)} is not a number`);
    const title = row.text(...TITLE) ?? id;
    products.set(id, {
      ...IN_STOCK,
      id,
      title,
      category: row.text('category'),
      price: Math.round(Number(price) * 100),
    });
  });
  return { products: [...products.values()], skipped };
}
