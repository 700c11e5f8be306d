import type { CheckoutRequest } from '../../src/checkout/checkout.ts';
import type { Amount } from '../../src/money/arithmetic.ts';
import { type Line, type Quote, selectedOption } from '../../src/pricing/quote.ts';
import { uriOf } from './fields.ts';
import type { Version } from './versions.ts';

// The shop's own promotion is a discount on lines. What codes take off is a discount on the order.

export interface Total {
  type: string;
  display_text: string;
  amount: Amount;
}

export function totalsOf(quote: Quote, version: Version): Total[] {
  const { subtotal, promotion, discount, fulfillment, tax, total } = quote.totals;
  const option = selectedOption(quote);
  return [
    entry('subtotal', 'Subtotal', subtotal),
    ...reduction('items_discount', 'Promotion', promotion, version),
    ...reduction('discount', 'Discount', discount, version),
    ...(option ? [entry('fulfillment', option.title, fulfillment)] : []),
    ...(tax > 0 ? [entry('tax', 'Tax', tax)] : []),
    entry('total', 'Total', total),
  ];
}

export function lineItemOf(line: Line, version: Version): object {
  const { id, productId, title, unitPrice, imageUrl, quantity, subtotal, promotion } = line;
  return {
    id,
    item: { id: productId, title, price: unitPrice, image_url: uriOf(imageUrl) },
    quantity,
    totals: [
      entry('subtotal', 'Subtotal', subtotal),
      ...reduction('items_discount', 'Promotion', promotion, version),
      entry('total', 'Total', subtotal - promotion),
    ],
  };
}

export function discountsOf({ discountCodes = [] }: CheckoutRequest, quote: Quote): object {
  const allocations = quote.lines
    .map(({ promotion }, index) => ({ path: `$.line_items[${index}]`, amount: promotion }))
    .filter(({ amount }) => amount > 0);
  const promotion = { title: 'Promotion', amount: quote.totals.promotion, automatic: true, allocations };
  const applied = [
    ...(promotion.amount > 0 ? [promotion] : []),
    ...quote.discounts.map(({ code, title, amount }) => ({ code, title, amount })),
  ];
  return { codes: discountCodes, applied: applied.map((each, index) => ({ ...each, priority: index + 1 })) };
}

function entry(type: string, display_text: string, amount: Amount): Total {
  return { type, display_text, amount };
}

function reduction(type: string, label: string, amount: Amount, { signedAmounts }: Version): Total[] {
  return amount > 0 ? [entry(type, label, signedAmounts ? -amount : amount)] : [];
}
