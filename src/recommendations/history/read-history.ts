import { RowFault } from '../../catalog/import/faults.ts';
import type { TextOptions } from '../../catalog/import/files/text.ts';
import type { Conventions } from '../../catalog/import/formats/format.ts';
import { givenId } from '../../catalog/import/ids.ts';
import type { Row } from '../../catalog/import/row.ts';
import { spanOf } from '../../catalog/import/sale-window.ts';
import { UserError } from '../../errors.ts';
import type { StoredBasket } from '../basket-store.ts';
import { readRows, requiredIn, type Skipped } from './read-rows.ts';

const MAX_ROWS = 5_000_000;
const MAX_LINES_PER_ORDER = 2000;
const DAY_MS = 86_400_000;

const ORDER = ['orderid', 'basketid', 'ordernumber', 'invoiceno', 'invoice', 'order'];
const PRODUCT = ['productid', 'sku', 'lineitemsku', 'stockcode'];
const DATE = ['date', 'orderdate', 'createdat', 'invoicedate'];
// An email column is never read: anyone can type a stranger's address into a checkout.
const CUSTOMER = ['customerid'];

export type HistoryFile = TextOptions & Pick<Conventions, 'dateOrder'>;

export interface History {
  /** In the order of their first rows. Product ids are as the file writes them. */
  orders: StoredBasket[];
  skipped: Skipped[];
}

/** Reads a row for each product of each order. An order's date and customer may stand on its first row alone. */
export async function readHistory(options: HistoryFile): Promise<History> {
  const orders = new Map<string, StoredBasket>();
  const knownIds = new Map<string, string>();
  let rows = 0;

  function timeIn(row: Row): number {
    const { start } = spanOf(row.number, 'the date', requiredIn(row, 'date', DATE), options);
    // Older orders fade relative to the latest, so one mistyped year would fade all the rest.
    if (start > Date.now() + DAY_MS) throw new RowFault('its date is in the future');
    return start;
  }

  // Shopify's export calls an order's number its name.
  const needed = { order_id: [...ORDER, 'lineitemsku'], product_id: PRODUCT, date: DATE };
  const skipped = await readRows(options, needed, (row) => {
    if (++rows > MAX_ROWS)
      throw new UserError('The file has over 5 million rows. Export only the latest orders.');
    const id = givenId(requiredIn(row, 'order id', row.has(...ORDER) ? ORDER : ['name']));
    const written = requiredIn(row, 'product id or SKU', PRODUCT);
    // One string for each product, however many rows name it.
    const productId = knownIds.get(written) ?? givenId(written);
    knownIds.set(written, productId);
    const customer = row.text(...CUSTOMER);
    const customerId = customer && givenId(customer);
    const order = orders.get(id) ?? { id, placedAt: timeIn(row), productIds: [] };
    if (order.productIds.length >= MAX_LINES_PER_ORDER)
      throw new RowFault(`its order has over ${MAX_LINES_PER_ORDER} products`);
    orders.set(id, order);
    // WooCommerce gives every guest the id 0.
    if (customerId && customerId !== '0') order.customerId ??= customerId;
    if (!order.productIds.includes(productId)) order.productIds.push(productId);
  });
  if (orders.size === 0) {
    const [first] = skipped;
    throw new UserError(`The file holds no orders.${first ? ` Row ${first.row}: ${first.reason}.` : ''}`);
  }
  return { orders: [...orders.values()], skipped };
}
