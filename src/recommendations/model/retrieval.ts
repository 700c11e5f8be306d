import type { Entry } from '../../catalog/search/snapshot.ts';
import type { LookAlikes } from './look-alikes.ts';
import type { Sale, Sales } from './sales.ts';
import { Tally } from './tally.ts';

const SHORTLIST = 60;
const MAX_CART_LINES_READ = 60;
const RECENT_SALES_PER_LINE = 300;
const SIMILAR_SALES = 50;
const NEARBY_SLOTS = 4;
const OWN_SALES_READ = 50;

export interface Cart {
  slots: readonly number[];
  customerId?: string;
}

/** Why a listing was retrieved. `anchor` is the line of the cart that it goes with. */
export type Evidence =
  | { kind: 'bought_together' | 'similar'; anchor: number }
  | { kind: 'bought_before' | 'popular' | 'in_stock' };

export interface Retrieved {
  slot: number;
  /** The signals' blend by fixed weights. */
  prior: number;
  signals: number[];
  evidence: Evidence;
}

const BY_LISTING = [
  'together',
  'togetherSquared',
  'togetherMost',
  'alike',
  'alikeMost',
  'nearby',
  'inSimilarSales',
  'inClosestSales',
  'own',
  'ownLately',
  'ownWithCart',
  'claims',
] as const;

/** Scratch space that one question fills and the next clears. The last two are by sale. */
type Tallies = Record<(typeof BY_LISTING)[number] | 'overlaps' | 'similarities', Tally>;

function talliesFor(listings: number, sales: number): Tallies {
  const byListing = Object.fromEntries(BY_LISTING.map((name) => [name, new Tally(listings)]));
  return { ...byListing, overlaps: new Tally(sales), similarities: new Tally(sales) } as Tallies;
}

/** Gathers a shortlist for a cart from what sells together, the buyer's own orders and the text. */
export class Retrieval {
  private readonly tallies: Tallies;
  private readonly companionOf = new Map<number, number>();
  private readonly lookAlikeOf = new Map<number, number>();

  constructor(
    readonly lookAlikes: LookAlikes,
    readonly sales: Sales,
  ) {
    this.tallies = talliesFor(lookAlikes.snapshot.entries.length, sales.all.length);
  }

  shortlist({ slots, customerId }: Cart, canOffer: (slot: number) => boolean): Retrieved[] {
    const { together, alike, nearby, inSimilarSales, own, claims } = this.tallies;
    for (const tally of Object.values(this.tallies)) tally.clear();
    this.companionOf.clear();
    this.lookAlikeOf.clear();
    const inCart = new Set(slots);
    const lines = slots.slice(-MAX_CART_LINES_READ);
    const ownSales =
      (customerId === undefined ? undefined : this.sales.byCustomer.get(customerId))?.slice(
        -OWN_SALES_READ,
      ) ?? [];

    for (const line of lines) this.readNeighbours(line, inCart);
    this.readSimilarSales(lines, inCart);
    this.readOwnSales(ownSales, inCart);
    for (const source of [
      together.touched,
      alike.touched,
      nearby.touched,
      inSimilarSales.touched,
      own.touched,
      this.sales.bestSellers,
    ]) {
      for (const slot of source) {
        if (claims.of(slot) > 0 || inCart.has(slot)) continue;
        // A nearby id earns a place on the shortlist. Only learned weights let it count for more.
        claims.add(slot, this.priorOf(slot) + 0.25 * Math.min(1, nearby.of(slot)));
      }
    }

    const shortlist: Retrieved[] = [];
    for (const slot of claims.ranked()) {
      if (!canOffer(slot)) continue;
      const signals = this.signalsOf(slot, slots.length, ownSales);
      shortlist.push({ slot, prior: this.priorOf(slot), signals, evidence: this.evidenceFor(slot) });
      if (shortlist.length === SHORTLIST) break;
    }
    return shortlist;
  }

  private readNeighbours(line: number, inCart: ReadonlySet<number>): void {
    const { together, togetherSquared, togetherMost, alike, alikeMost, nearby } = this.tallies;
    // Ids that sort together are often one range or one season's additions, which tells most about new products.
    for (let slot = line - NEARBY_SLOTS; slot <= line + NEARBY_SLOTS; slot++) {
      if (!inCart.has(slot) && this.entryAt(slot)) nearby.add(slot, 1 / Math.abs(slot - line));
    }
    const companions = this.sales.byListing.get(line)?.companions;
    companions?.slots.forEach((slot, at) => {
      if (inCart.has(slot)) return;
      const strength = companions.strengths[at] ?? 0;
      together.add(slot, strength);
      togetherSquared.add(slot, strength ** 2);
      if (togetherMost.raise(slot, strength)) this.companionOf.set(slot, line);
    });
    const lookAlikes = this.lookAlikes.of(line);
    lookAlikes.slots.forEach((slot, at) => {
      if (inCart.has(slot)) return;
      const strength = lookAlikes.strengths[at] ?? 0;
      alike.add(slot, strength ** 2);
      if (alikeMost.raise(slot, strength)) this.lookAlikeOf.set(slot, line);
    });
  }

  /** What else was in the past baskets that are most like this cart. */
  private readSimilarSales(lines: readonly number[], inCart: ReadonlySet<number>): void {
    const { inSimilarSales, inClosestSales, overlaps, similarities } = this.tallies;
    const { all, byListing } = this.sales;
    for (const line of lines) {
      const places = byListing.get(line)?.sales ?? [];
      const rarity = Math.log(1 + all.length / (places.length + 1));
      for (const place of places.slice(-RECENT_SALES_PER_LINE)) overlaps.add(place, rarity);
    }
    for (const place of overlaps.touched) {
      const { slots, weight } = all[place] as Sale;
      similarities.add(place, (overlaps.of(place) / Math.sqrt(slots.length)) * weight ** 0.15);
    }
    for (const place of similarities.best(SIMILAR_SALES)) {
      const similarity = similarities.shareOf(place);
      const { slots } = all[place] as Sale;
      for (const slot of slots) {
        if (inCart.has(slot)) continue;
        inSimilarSales.add(slot, similarity ** 2 / Math.sqrt(slots.length));
        inClosestSales.add(slot, similarity ** 6);
      }
    }
  }

  private readOwnSales(ownSales: readonly Sale[], inCart: ReadonlySet<number>): void {
    const { own, ownLately, ownWithCart } = this.tallies;
    ownSales.forEach(({ slots }, at) => {
      const shared = slots.filter((slot) => inCart.has(slot)).length;
      for (const slot of slots) {
        if (inCart.has(slot)) continue;
        own.add(slot, 1);
        ownLately.add(slot, 0.7 ** (ownSales.length - 1 - at));
        ownWithCart.add(slot, shared / Math.sqrt(slots.length * inCart.size));
      }
    });
  }

  private priorOf(slot: number): number {
    const { togetherSquared, togetherMost, alikeMost, inSimilarSales, ownLately } = this.tallies;
    const volume = this.sales.byListing.get(slot)?.volume ?? 0;
    return (
      togetherSquared.shareOf(slot) +
      0.5 * togetherMost.of(slot) +
      0.4 * inSimilarSales.shareOf(slot) +
      0.4 * alikeMost.of(slot) +
      0.5 * ownLately.shareOf(slot) +
      (0.05 * volume) / this.sales.topVolume
    );
  }

  /** Each lies roughly between 0 and 1, or a few times that. Their order is the blend's input. */
  private signalsOf(slot: number, cartSize: number, ownSales: readonly Sale[]): number[] {
    const {
      together,
      togetherSquared,
      togetherMost,
      alike,
      alikeMost,
      nearby,
      inSimilarSales,
      inClosestSales,
      own,
      ownLately,
      ownWithCart,
      claims,
    } = this.tallies;
    const { all, byListing, topVolume, topTrend } = this.sales;
    const listing = byListing.get(slot);
    const monthsSince = (place: number | undefined): number => Math.log1p((all[place ?? -1]?.age ?? 0) / 30);
    const lookAlike = this.lookAlikeOf.get(slot) ?? -1;
    const companion = this.companionOf.get(slot) ?? -1;
    const price = this.entryAt(slot)?.offers[0]?.price;
    const category = this.entryAt(slot)?.category;
    const volumeOf = (other: number): number => Math.sqrt((byListing.get(other)?.volume ?? 0) / topVolume);
    return [
      together.shareOf(slot),
      togetherSquared.shareOf(slot),
      Math.sqrt(togetherSquared.of(slot)),
      togetherMost.of(slot),
      // How much of what it usually sells with is in the cart.
      Math.sqrt(togetherSquared.of(slot) / (listing?.companionship || 1)),
      togetherMost.of(slot) / (listing?.companions.strengths[0] || 1),
      togetherMost.of(slot) / (byListing.get(companion)?.companions.strengths[0] || 1),
      inSimilarSales.shareOf(slot),
      inClosestSales.shareOf(slot),
      Math.log1p(inClosestSales.of(slot)),
      Math.sqrt(alike.of(slot)),
      alikeMost.of(slot),
      alikeMost.of(slot) / ((lookAlike >= 0 && this.lookAlikes.of(lookAlike).strengths[0]) || 1),
      Number(price === this.entryAt(lookAlike)?.offers[0]?.price),
      Number(category !== undefined && category === this.entryAt(lookAlike)?.category),
      Number(lookAlike >= 0 && !byListing.has(lookAlike)),
      Math.log1p(nearby.of(slot)),
      Math.min(1, own.of(slot)),
      Math.log1p(own.of(slot)),
      own.of(slot) / (ownSales.length + 1),
      Math.log1p(ownLately.of(slot)),
      Math.sqrt(ownWithCart.of(slot)),
      volumeOf(slot),
      volumeOf(companion),
      Math.sqrt((listing?.trend ?? 0) / topTrend),
      Math.log1p(listing?.trend ?? 0) - Math.log1p((listing?.volume ?? 0) / 4),
      Number(!listing),
      monthsSince(listing?.sales.at(-1)),
      monthsSince(listing?.sales[0]),
      Math.log1p(cartSize) / 3,
      Math.log1p(ownSales.length) / 3,
      claims.shareOf(slot),
    ];
  }

  private evidenceFor(slot: number): Evidence {
    const { togetherSquared, own, ownLately } = this.tallies;
    const [companion, lookAlike] = [this.companionOf.get(slot), this.lookAlikeOf.get(slot)];
    if (own.of(slot) > 0 && ownLately.shareOf(slot) >= togetherSquared.shareOf(slot))
      return { kind: 'bought_before' };
    if (companion !== undefined) return { kind: 'bought_together', anchor: companion };
    if (lookAlike !== undefined) return { kind: 'similar', anchor: lookAlike };
    return { kind: this.sales.bestSellers.includes(slot) ? 'popular' : 'in_stock' };
  }

  private entryAt(slot: number): Entry | undefined {
    return slot < 0 ? undefined : this.lookAlikes.snapshot.entries[slot];
  }
}
