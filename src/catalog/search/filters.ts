import type { Amount } from '../../money/arithmetic.ts';
import { priceAt } from '../product.ts';
import type { Offer } from './snapshot.ts';
import { fold } from './words.ts';

/** All must hold. In a family, one variant must meet the options, the price and the stock at once. */
export interface Filters {
  /** Any of these, or a category beneath one: `Bikes` takes in `Bikes > Road`. */
  categories?: readonly string[];
  /** For each option, the value or values to accept: `{ size: ['M', 'L'] }`. Case plays no part. */
  options?: Readonly<Record<string, string | readonly string[]>>;
  /** Inclusive, and compared with today's price. */
  minPrice?: Amount;
  maxPrice?: Amount;
  /** True leaves out what cannot be bought now. */
  inStock?: boolean;
}

export function hasFilters({ categories, options, minPrice, maxPrice, inStock }: Filters): boolean {
  return (categories ?? options ?? minPrice ?? maxPrice) !== undefined || inStock === true;
}

export function categoryTest({ categories = [] }: Filters): (category: string | undefined) => boolean {
  if (categories.length === 0) return () => true;
  const pathOf = (category: string): string => `${category.split('>').map(fold).join('>')}>`;
  const wanted = categories.map(pathOf);
  return remembering((category) => {
    const path = pathOf(category ?? '');
    return wanted.some((start) => path.startsWith(start));
  });
}

export function offerTest(filters: Filters, now: number): (offer: Offer) => boolean {
  const { minPrice = -Infinity, maxPrice = Infinity, options = {} } = filters;
  const wanted = Object.entries(options).map(([name, values]) => ({
    name: fold(name),
    values: new Set([values].flat().map(fold)),
  }));
  const hasOptions = remembering((chosen: Offer['optionValues']) =>
    wanted.every(({ name, values }) =>
      Object.entries(chosen ?? {}).some(
        ([option, value]) => fold(option) === name && values.has(fold(value)),
      ),
    ),
  );
  return (offer) => {
    const price = priceAt(offer, now);
    return minPrice <= price && price <= maxPrice && (wanted.length === 0 || hasOptions(offer.optionValues));
  };
}

function remembering<Key>(test: (key: Key) => boolean): (key: Key) => boolean {
  const verdicts = new Map<Key, boolean>();
  return (key) => {
    let verdict = verdicts.get(key);
    if (verdict === undefined) verdicts.set(key, (verdict = test(key)));
    return verdict;
  };
}
