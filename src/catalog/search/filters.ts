import type { Amount } from '../../money/arithmetic.ts';
import { priceAt } from '../product.ts';
import type { Offer, Snapshot } from './snapshot.ts';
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

/** What the index believes about stock. */
export interface StockHints {
  seemsInStock(offer: Offer): boolean;
  /** By slot, 1 where some variant seems sold out. */
  shortagesIn(snapshot: Snapshot): Uint8Array;
}

/** Whether the listing at a slot is on sale and, as far as the index knows, meets the filters. */
export function listingTest(
  snapshot: Snapshot,
  stock: StockHints,
  filters: Filters,
  now: number,
): (slot: number) => boolean {
  const { minPrice = -Infinity, maxPrice = Infinity, options = {}, inStock } = filters;
  const { titleLengths, lowestPrices, highestPrices, categoryPlaces, categories } = snapshot.columns;
  const isCategoryWanted = filters.categories?.length ? categories.map(categoryTest(filters)) : undefined;
  const shortages = inStock ? stock.shortagesIn(snapshot) : undefined;
  const hasOptions = Object.keys(options).length > 0;
  const fits = offerTest(filters, now);
  const seemsToFit = (offer: Offer): boolean => fits(offer) && (!inStock || stock.seemsInStock(offer));
  return (slot) => {
    const lowest = lowestPrices[slot] ?? 0;
    const highest = highestPrices[slot] ?? 0;
    if (!titleLengths[slot] || highest < minPrice || lowest > maxPrice) return false;
    if (isCategoryWanted && !isCategoryWanted[categoryPlaces[slot] ?? 0]) return false;
    const doAllFit = !hasOptions && !shortages?.[slot] && minPrice <= lowest && highest <= maxPrice;
    return doAllFit || (snapshot.entries[slot]?.offers.some(seemsToFit) ?? false);
  };
}

export function categoryTest({ categories = [] }: Filters): (category: string | undefined) => boolean {
  if (categories.length === 0) return () => true;
  const pathOf = (category: string): string => `${category.split('>').map(fold).join('>')}>`;
  const wanted = categories.map(pathOf);
  return (category) => {
    const path = pathOf(category ?? '');
    return wanted.some((start) => path.startsWith(start));
  };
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
