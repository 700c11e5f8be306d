import type { Pace } from '../../pace.ts';
import type { Entry } from './snapshot.ts';

/** Facts by slot in flat arrays, which let a filter judge most listings without touching their objects. */
export interface Columns {
  /** Zero for a listing that is off sale, and only then. */
  titleLengths: Uint16Array;
  /** The bounds of every price that the listing can have, sale prices included. */
  lowestPrices: Float64Array;
  highestPrices: Float64Array;
  /** Places in `categories`. */
  categoryPlaces: Uint32Array;
  categories: (string | undefined)[];
}

export async function columnsOf(entries: readonly Entry[], pace: Pace): Promise<Columns> {
  const titleLengths = new Uint16Array(entries.length);
  const lowestPrices = new Float64Array(entries.length);
  const highestPrices = new Float64Array(entries.length);
  const categoryPlaces = new Uint32Array(entries.length);
  const places = new Map<string | undefined, number>();
  for (const [slot, { title, category, offers }] of entries.entries()) {
    if (offers.length === 0) continue;
    const prices = offers.flatMap(({ price, sale }) => [price, sale?.price ?? price]);
    titleLengths[slot] = Math.min(title.length || 1, 1000);
    lowestPrices[slot] = prices.reduce((a, b) => Math.min(a, b));
    highestPrices[slot] = prices.reduce((a, b) => Math.max(a, b));
    if (!places.has(category)) places.set(category, places.size);
    categoryPlaces[slot] = places.get(category) ?? 0;
    await pace();
  }
  return { titleLengths, lowestPrices, highestPrices, categoryPlaces, categories: [...places.keys()] };
}
