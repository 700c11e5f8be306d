import type { Sellable } from '../product.ts';
import type { Draft, Offer } from './draft.ts';
import { quote, RowFault } from './faults.ts';
import { type DecimalMark, plainDecimal, plainSigns } from './numbers.ts';
import type { PriceReader } from './prices.ts';

const MAX_STOCK = 1_000_000_000;

const GRAMS: [unit: RegExp, grams: number][] = [
  [/^(g|grams?)$/i, 1],
  [/^(kgs?|kilograms?)$/i, 1000],
  [/^(oz|ounces?)$/i, 28.349523125],
  [/^(lbs?|pounds?)$/i, 453.59237],
];

export interface Reading {
  draft: Draft;
  prices: PriceReader;
  /** For quantities and weights. */
  decimalMark: DecimalMark;
  allowFree: boolean;
}

/** An offer with its figures read, as a plain product without its details. */
export function sellableOf(offer: Offer, { draft, prices, decimalMark, allowFree }: Reading): Sellable {
  const { row } = offer;
  const price = prices.read(row, 'price', offer.price);
  const sale = offer.sale && { ...offer.sale, price: prices.read(row, 'sale price', offer.sale.price) };
  const stock = offer.soldOut || offer.countUnknown ? 0 : stockOf(offer, decimalMark);
  const weightGrams = offer.weight === undefined ? undefined : gramsOf(offer.weight, decimalMark);

  // In an export, zero mostly stands for "not priced yet", and an agent would take all of the stock.
  const isGiveaway = (amount: number): boolean => amount === 0 && !allowFree;
  if (isGiveaway(price) && offer.active) draft.warn(row, 'off sale, as its price is zero (see --allow-free)');
  const isReduced = sale !== undefined && sale.price < price;
  if (isReduced && isGiveaway(sale.price))
    draft.warn(row, 'a sale price of zero is ignored (see --allow-free)');
  if (sale && sale.price > price) draft.warn(row, 'a sale price above the price is ignored');

  return {
    kind: 'plain',
    id: offer.id,
    title: offer.title ?? offer.id,
    active: offer.active && !isGiveaway(price),
    familyId: undefined,
    optionValues: offer.optionValues,
    sku: offer.sku,
    gtin: offer.gtin,
    price,
    sale: isReduced && !isGiveaway(sale.price) ? sale : undefined,
    cost: costOf(offer, prices, draft),
    stock,
    backorder: !offer.soldOut && (offer.backorder ?? false),
    digital: offer.digital ?? false,
    taxClass: offer.taxClass ?? 'standard',
    weightGrams,
  };
}

/** No buyer pays the cost, so a bad one is no reason to stop selling. */
function costOf({ row, cost }: Offer, prices: PriceReader, draft: Draft): number | undefined {
  try {
    return cost === undefined ? undefined : prices.read(row, 'cost', cost);
  } catch (error) {
    if (!(error instanceof RowFault)) throw error;
    draft.warn(row, `${error.message}, and is left out`);
    return undefined;
  }
}

function stockOf({ quantity, share }: Offer, mark: DecimalMark): number | null {
  if (quantity === undefined) return null;
  const [, minus, digits = ''] = /^(-)?(.*)$/.exec(plainSigns(quantity)) ?? [];
  const units = Math.floor(Number(plainDecimal(digits, mark)));
  if (!(units <= MAX_STOCK)) throw new RowFault(`the quantity ${quote(quantity)} is not a count of units`);
  const stock = minus ? 0 - units : units;
  return share ? Math.floor((stock + share.of - 1 - share.index) / share.of) : stock;
}

function gramsOf(weight: string, mark: DecimalMark): number {
  const [, number = '', unit = ''] = /^([\d.,'’\s]{1,30})([a-z]+)/i.exec(plainSigns(weight)) ?? [];
  const grams =
    Number(plainDecimal(number.trim(), mark)) * (GRAMS.find(([name]) => name.test(unit))?.[1] ?? NaN);
  if (Number.isNaN(grams))
    throw new RowFault(`the weight ${quote(weight)} is not a number of g, kg, oz or lb`);
  return Math.round(grams);
}
