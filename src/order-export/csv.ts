import { pipeline, type Readable } from 'node:stream';
import { stringify } from 'csv-stringify';
import { emailOf, nameOf } from '../checkout/checkout.ts';
import type { Sql } from '../db/database.ts';
import type { Amount } from '../money/arithmetic.ts';
import { toDecimal } from '../money/currency.ts';
import { type Order, refunded, shippedUnits } from '../orders/order.ts';
import { type Line, selectedOption } from '../pricing/quote.ts';
import { positionBefore } from './feed-store.ts';
import { placementsAfter } from './placements.ts';

export interface CsvQuestion {
  /** Two files and not one, so that summing a column never counts an order's total once for each line. */
  rows: 'orders' | 'lines';
  /** When the order was placed. The end is exclusive. */
  from?: number;
  to?: number;
}

type Cell = string | number | undefined;

const money = (order: Order, amount: Amount): string => toDecimal(amount, order.checkout.quote.currency);

const SHARED_COLUMNS: Record<string, (order: Order) => Cell> = {
  order_id: ({ id }) => id,
  created_at: ({ createdAt }) => new Date(createdAt).toISOString(),
  status: ({ status }) => status,
  currency: ({ checkout }) => checkout.quote.currency,
};

const ORDER_COLUMNS: Record<string, (order: Order) => Cell> = {
  ...SHARED_COLUMNS,
  subtotal: (order) => money(order, order.checkout.quote.totals.subtotal),
  promotion: (order) => money(order, order.checkout.quote.totals.promotion),
  discount: (order) => money(order, order.checkout.quote.totals.discount),
  fulfillment: (order) => money(order, order.checkout.quote.totals.fulfillment),
  tax: (order) => money(order, order.checkout.quote.totals.tax),
  included_tax: (order) => money(order, order.checkout.quote.totals.includedTax),
  total: (order) => money(order, order.checkout.quote.totals.total),
  refunded: (order) => money(order, refunded(order)),
  discount_codes: ({ checkout }) => checkout.quote.discounts.map(({ code }) => code).join(' '),
  payment_status: ({ payment }) => payment.status,
  payment_id: ({ payment }) => payment.id,
  checkout_session_id: ({ checkout }) => checkout.id,
  agent_id: ({ checkout }) => checkout.origin.caller,
  fulfillment_option: ({ checkout }) => selectedOption(checkout.quote)?.id,
  email: ({ checkout }) => emailOf(checkout.request),
  phone: ({ checkout: { request } }) => request.recipient?.phone ?? request.buyer?.phone,
  name: ({ checkout: { request } }) =>
    request.address?.name ?? nameOf(request.recipient) ?? nameOf(request.buyer),
  company: ({ checkout }) => checkout.request.address?.company,
  line_one: ({ checkout }) => checkout.request.address?.lineOne,
  line_two: ({ checkout }) => checkout.request.address?.lineTwo,
  city: ({ checkout }) => checkout.request.address?.city,
  region: ({ checkout }) => checkout.request.address?.region,
  postal_code: ({ checkout }) => checkout.request.address?.postalCode,
  country: ({ checkout }) => checkout.request.address?.country,
};

const LINE_COLUMNS: Record<string, (order: Order, line: Line) => Cell> = {
  ...SHARED_COLUMNS,
  line_id: (_, { id }) => id,
  product_id: (_, { productId }) => productId,
  title: (_, { title }) => title,
  quantity: (_, { quantity }) => quantity,
  shipped: (order, { id }) => shippedUnits(order, id),
  unit_price: (order, line) => money(order, line.unitPrice),
  subtotal: (order, line) => money(order, line.subtotal),
  promotion: (order, line) => money(order, line.promotion),
  discount: (order, line) => money(order, line.discountShare),
  tax: (order, line) => money(order, line.tax),
  included_tax: (order, line) => money(order, line.includedTax),
};

/** Orders as they are now, oldest first, with amounts in major units. */
export function ordersCsv(sql: Sql, question: CsvQuestion): Readable {
  const csv = stringify({
    // Excel reads UTF-8 only after a byte-order mark.
    bom: true,
    header: true,
    columns: Object.keys(question.rows === 'lines' ? LINE_COLUMNS : ORDER_COLUMNS),
    escape_formulas: true,
    quoted_string: true,
    record_delimiter: 'windows',
  });
  // A failure destroys `csv` with the error, which is how its reader hears of it.
  return pipeline(records(sql, question), csv, () => undefined);
}

async function* records(sql: Sql, { rows, from, to = Infinity }: CsvQuestion): AsyncGenerator<Cell[]> {
  const start = from === undefined ? 0 : await positionBefore(sql, from);
  for await (const { order } of placementsAfter(sql, start)) {
    if (order.createdAt < (from ?? 0)) continue;
    if (order.createdAt >= to) return;
    if (rows === 'orders') yield Object.values(ORDER_COLUMNS).map((cell) => cell(order));
    else
      yield* order.checkout.quote.lines.map((line) =>
        Object.values(LINE_COLUMNS).map((cell) => cell(order, line)),
      );
  }
}
