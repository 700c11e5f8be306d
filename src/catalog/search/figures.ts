import type { Amount } from '../../money/arithmetic.ts';
import { availableUnits, priceAt, type Stocked } from '../product.ts';

/** A listing's price and stock. A plain product counts as a family of one. */
export interface Figures {
  /** What a buyer sees: the lowest price in stock or, when all are sold out, the lowest on sale. */
  price: Amount;
  inStock: boolean;
  /** What a merchant sees: the lowest price, in stock or not, so that selling out moves nothing. */
  lowestPrice: Amount;
  highestPrice: Amount;
  /** Units on hand, summed. Null when any variant's stock is not tracked. */
  stock: number | null;
}

/** Variants off sale count only when all are. A family without variants has no figures. */
export function figuresOf(variants: readonly Stocked[], now: number): Figures | undefined {
  const onSale = variants.filter((variant) => variant.active);
  const counted = onSale.length > 0 ? onSale : variants;
  if (counted.length === 0) return undefined;
  const pricesOf = (some: readonly Stocked[]): Amount[] => some.map((variant) => priceAt(variant, now));
  const available = counted.filter((variant) => availableUnits(variant) > 0);
  const prices = pricesOf(counted);
  return {
    price: Math.min(...(available.length > 0 ? pricesOf(available) : prices)),
    inStock: available.length > 0,
    lowestPrice: Math.min(...prices),
    highestPrice: Math.max(...prices),
    stock: counted.reduce<number | null>(
      (total, { stock }) => (total === null || stock === null ? null : total + stock),
      0,
    ),
  };
}
