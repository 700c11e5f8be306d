import type { Pace } from '../../pace.ts';
import type { Snapshot } from '../../catalog/search/snapshot.ts';
import type { Basket } from '../basket.ts';
import { type Neighbours, neighboursIn, Tally } from './tally.ts';

const DAY_MS = 86_400_000;
const HALF_LIFE_DAYS = 60;
const TREND_HALF_LIFE_DAYS = 10;
const COMPANIONS_KEPT = 50;
const BASKETS_PER_LISTING = 1000;
const BEST_SELLERS_KEPT = 30;

/** A basket in the slots of one snapshot. Variants count as their family. */
export interface Sale {
  slots: number[];
  /** Days before the latest sale. */
  age: number;
  /** Fades with age. */
  weight: number;
}

export interface ListingSales {
  /** Places in `Sales.all`, oldest first. */
  sales: number[];
  /** The sum of their weights. */
  volume: number;
  /** The same, fading faster. */
  trend: number;
  /** The same, with a large basket counting for less, as it says less about any pair in it. */
  pairVolume: number;
  /** By the cosine of the baskets that hold them. */
  companions: Neighbours;
  /** The sum of their squared strengths. */
  companionship: number;
}

/** What the baskets say. It is built whole and never changes. */
export interface Sales {
  all: Sale[];
  byListing: Map<number, ListingSales>;
  byCustomer: Map<string, Sale[]>;
  bestSellers: number[];
  topVolume: number;
  topTrend: number;
}

export const noSales = (): Sales => ({
  all: [],
  byListing: new Map(),
  byCustomer: new Map(),
  bestSellers: [],
  topVolume: 1,
  topTrend: 1,
});

export function slotsOf({ slots }: Snapshot, productIds: readonly string[]): number[] {
  return [...new Set(productIds.map((id) => slots.get(id)))].filter((slot) => slot !== undefined);
}

const pairWeightOf = ({ weight, slots }: Sale): number => weight / Math.sqrt(slots.length);

/** The baskets come oldest first. */
export async function countSales(snapshot: Snapshot, baskets: readonly Basket[], pace: Pace): Promise<Sales> {
  const sales = noSales();
  const latest = baskets.at(-1)?.placedAt ?? 0;
  for (const { customerId, placedAt, productIds } of baskets) {
    const age = (latest - placedAt) / DAY_MS;
    // The floor keeps an old history useful to a shop that has only a few new orders.
    const sale = { slots: slotsOf(snapshot, productIds), age, weight: 0.01 + 0.5 ** (age / HALF_LIFE_DAYS) };
    if (sale.slots.length > 0) addSale(sales, sale, customerId);
    await pace();
  }

  const together = new Tally(snapshot.entries.length);
  const cosines = new Tally(snapshot.entries.length);
  const trends = new Tally(snapshot.entries.length);
  for (const [slot, listing] of sales.byListing) {
    for (const place of listing.sales.slice(-BASKETS_PER_LISTING)) {
      const sale = sales.all[place] as Sale;
      const weight = pairWeightOf(sale);
      for (const other of sale.slots) together.add(other, weight);
    }
    const unread = listing.pairVolume / together.of(slot);
    for (const other of together.touched) {
      const volumes = listing.pairVolume * (sales.byListing.get(other)?.pairVolume ?? 0);
      // The added constant holds back a pair of rare listings that met once by chance.
      if (other !== slot) cosines.add(other, (unread * together.of(other)) / (Math.sqrt(volumes) + 0.5));
    }
    listing.companions = neighboursIn(cosines, COMPANIONS_KEPT);
    listing.companionship = listing.companions.strengths.reduce(
      (total, strength) => total + strength ** 2,
      0,
    );
    trends.add(slot, listing.trend + listing.volume / 10);
    sales.topVolume = Math.max(sales.topVolume, listing.volume);
    sales.topTrend = Math.max(sales.topTrend, listing.trend);
    together.clear();
    cosines.clear();
    await pace();
  }
  return { ...sales, bestSellers: trends.best(BEST_SELLERS_KEPT) };
}

function addSale({ all, byListing, byCustomer }: Sales, sale: Sale, customerId: string | undefined): void {
  const place = all.push(sale) - 1;
  const trend = 0.5 ** (sale.age / TREND_HALF_LIFE_DAYS);
  const pairWeight = pairWeightOf(sale);
  for (const slot of sale.slots) {
    let listing = byListing.get(slot);
    if (!listing) {
      const companions = { slots: [], strengths: [] };
      listing = { sales: [], volume: 0, trend: 0, pairVolume: 0, companions, companionship: 0 };
      byListing.set(slot, listing);
    }
    listing.sales.push(place);
    listing.volume += sale.weight;
    listing.trend += trend;
    listing.pairVolume += pairWeight;
  }
  if (customerId !== undefined && !byCustomer.get(customerId)?.push(sale)) byCustomer.set(customerId, [sale]);
}
