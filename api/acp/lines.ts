import type { Amount } from '../../src/money/arithmetic.ts';
import { type Line, type Quote, selectedOption } from '../../src/pricing/quote.ts';
import type { Version } from './versions.ts';

const TOTAL_TEXTS = {
  items_base_amount: 'Items',
  items_discount: 'Promotion',
  subtotal: 'Subtotal',
  discount: 'Discount',
  fulfillment: 'Shipping',
  tax: 'Tax',
  total: 'Total',
  amount_refunded: 'Refunded',
};

type TotalType = keyof typeof TOTAL_TEXTS;

export function total(type: TotalType, amount: Amount, text: string = TOTAL_TEXTS[type]): object {
  return { type, display_text: text, amount };
}

export function totalIfAny(type: TotalType, amount: Amount): object[] {
  return amount > 0 ? [total(type, amount)] : [];
}

/** A promotion comes off its line. Codes apply to the order, so they appear only here. */
export function totalsOf(quote: Quote): object[] {
  const { totals } = quote;
  const option = selectedOption(quote);
  return [
    ...goods(totals),
    ...totalIfAny('discount', totals.discount),
    ...(option
      ? [total('fulfillment', totals.fulfillment, option.type === 'pickup' ? 'Pickup' : undefined)]
      : []),
    total('tax', totals.tax),
    total('total', totals.total),
  ];
}

export function lineTotalsOf(line: Line): object[] {
  return [...goods(line), total('tax', line.tax), total('total', line.subtotal - line.promotion + line.tax)];
}

export function lineItemOf(line: Line, { lineAmounts, describesLines }: Version): object {
  const { id, productId, quantity, subtotal, promotion, tax } = line;
  const description = describesLines && {
    name: line.title,
    images: line.imageUrl ? [line.imageUrl] : undefined,
    unit_amount: line.unitPrice,
  };
  if (lineAmounts === 'totals') {
    return { id, item: { id: productId }, quantity, ...description, totals: lineTotalsOf(line) };
  }
  return {
    id,
    item: { id: productId, quantity },
    ...description,
    base_amount: subtotal,
    discount: promotion,
    subtotal: subtotal - promotion,
    tax,
    total: subtotal - promotion + tax,
  };
}

function goods({ subtotal, promotion }: Pick<Line, 'subtotal' | 'promotion'>): object[] {
  return [
    total('items_base_amount', subtotal),
    ...totalIfAny('items_discount', promotion),
    total('subtotal', subtotal - promotion),
  ];
}
