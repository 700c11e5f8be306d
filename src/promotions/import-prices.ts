import { quote, RowFault } from '../catalog/import/faults.ts';
import type { TextOptions } from '../catalog/import/files/text.ts';
import type { DecimalMark } from '../catalog/import/numbers.ts';
import { PriceReader } from '../catalog/import/prices.ts';
import type { Database } from '../db/database.ts';
import { UserError } from '../errors.ts';
import { idsByIdOrSku } from '../recommendations/history/import-history.ts';
import { readRows, requiredIn, type Skipped } from '../recommendations/history/read-rows.ts';
import { saveCompetitorPrice } from './promotion-store.ts';

const MAX_ROWS = 1_000_000;
const ROWS_AT_ONCE = 1000;
const COLUMNS = {
  product_id: ['productid', 'sku', 'id'],
  competitor: ['competitor', 'retailer'],
  price: ['price'],
};

export interface PriceFile extends TextOptions {
  currency: string;
  decimalMark?: DecimalMark;
}

/** Reads the whole file before it writes. A price replaces the same competitor's earlier one. */
export async function importCompetitorPrices(
  database: Database,
  file: PriceFile,
): Promise<{ imported: number; skipped: Skipped[] }> {
  const ids = await idsByIdOrSku(database.read);
  const rows: { row: number; productId: string; competitor: string; price: string }[] = [];
  const skipped = await readRows(file, COLUMNS, (row) => {
    const written = requiredIn(row, 'product', COLUMNS.product_id);
    const productId = ids.get(written);
    if (!productId) throw new RowFault(`no product has the id or SKU ${quote(written)}`);
    const competitor = requiredIn(row, 'competitor', COLUMNS.competitor);
    const price = requiredIn(row, 'price', COLUMNS.price);
    if (rows.push({ row: row.number, productId, competitor, price }) > MAX_ROWS)
      throw new UserError(`The file has more than ${MAX_ROWS} prices. Split it.`);
  });

  const reader = new PriceReader(rows, file);
  const prices = rows.flatMap(({ row, ...seen }) => {
    try {
      const price = reader.read(row, 'price', seen.price);
      if (price === 0) throw new RowFault('the price is zero');
      return { ...seen, price, seenAt: Date.now() };
    } catch (error) {
      if (!(error instanceof RowFault)) throw error;
      skipped.push({ row, reason: error.message });
      return [];
    }
  });
  for (let from = 0; from < prices.length; from += ROWS_AT_ONCE) {
    await database.transaction(async (sql) => {
      for (const price of prices.slice(from, from + ROWS_AT_ONCE))
        await saveCompetitorPrice(sql, price.productId, price);
    });
  }
  return { imported: prices.length, skipped: skipped.sort((a, b) => a.row - b.row) };
}
