import type { Logger } from 'pino';
import { findProducts } from '../catalog/product-store.ts';
import { availableUnits, priceAt } from '../catalog/product.ts';
import type { CatalogIndex } from '../catalog/search/catalog-index.ts';
import { take } from '../catalog/search/ranking.ts';
import type { Entry, Offer, Snapshot } from '../catalog/search/snapshot.ts';
import type { Sql } from '../db/database.ts';
import type { Amount } from '../money/arithmetic.ts';
import { Learner, type Model } from './learner.ts';
import { rank } from './model/rank.ts';
import type { Evidence } from './model/retrieval.ts';
import { slotsOf } from './model/sales.ts';
import { reasonFor } from './reasons.ts';

const SUGGESTIONS = 3;
const MAX_STOCK_READS = 8;
const OFFERS_TRIED = 2;
const WATCH_EVERY_MS = 2000;

export interface RecommendationQuestion {
  /** The cart: plain products, variants or families. Unknown ids are ignored. */
  productIds: readonly string[];
  /** Only an id that the shop's sign-in has vouched for. It lets the answer draw on, and reveal, past orders. */
  customerId?: string;
}

export interface Suggestion {
  /** What goes in a cart: a plain product or a variant. */
  productId: string;
  familyId?: string;
  title: string;
  category?: string;
  imageUrl?: string;
  url?: string;
  price: Amount;
  /** From 0 to 1, relative to the best for this cart. */
  score: number;
  basis: Evidence['kind'];
  reason: string;
}

/** Suggests products without a model. It never waits for training, and reads the database once, for stock. */
export class Recommender {
  private learner: Learner | undefined;
  private watch: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(
    private readonly sql: Sql,
    private readonly index: CatalogIndex,
    private readonly log: Logger,
  ) {}

  /** Keeps the index and the model current from now on, so that the first question after a lull finds them so. */
  start(): void {
    this.watch ??= setInterval(() => void this.model(), WATCH_EVERY_MS).unref();
  }

  recommend(question: RecommendationQuestion): Promise<Suggestion[]> {
    return this.candidates(question, SUGGESTIONS);
  }

  /** Best first: in stock, not in the cart, and one of a family. None while a large catalog is first indexed. */
  async candidates({ productIds, customerId }: RecommendationQuestion, count: number): Promise<Suggestion[]> {
    const model = await this.model();
    if (!model) return [];
    const { snapshot } = model.retrieval.lookAlikes;
    const { entries } = snapshot;
    const cart = { slots: slotsOf(snapshot, productIds), customerId };
    const canOffer = (slot: number): boolean =>
      entries[slot]?.offers.some((offer) => this.index.seemsInStock(offer)) ?? false;
    const ranked = rank(model.retrieval, model.blend, cart, canOffer);
    const inCart = new Set(productIds);
    const chosen = cart.slots.flatMap(
      (slot) => entries[slot]?.offers.filter(({ id }) => inCart.has(id)) ?? [],
    );

    const now = Date.now();
    const suggestions: Suggestion[] = [];
    for (let reads = 0; reads < MAX_STOCK_READS && suggestions.length < count; reads++) {
      const next = take(ranked, (count - suggestions.length) * 2 ** reads).map((each) => ({
        ...each,
        ids: this.offersFor(entries[each.slot], chosen, now),
      }));
      if (next.length === 0) break;
      const products = await findProducts(
        this.sql,
        next.flatMap(({ ids }) => ids),
      );
      for (const { ids, score, evidence } of next) {
        const product = ids
          .map((id) => products.get(id))
          .find((one) => one && one.kind !== 'family' && availableUnits(one) > 0);
        if (!product || product.kind === 'family') continue;
        const { id: productId, familyId, title, category, imageUrl, url } = product;
        const why = { score, basis: evidence.kind, reason: reasonFor(evidence, entries) };
        suggestions.push({
          productId,
          familyId,
          title,
          category,
          imageUrl,
          url,
          price: priceAt(product, now),
          ...why,
        });
      }
    }
    return suggestions.slice(0, count);
  }

  /** Waits for the catalog's first indexing, for a caller that would rather be late than empty. */
  async ready(): Promise<void> {
    await this.index.current();
  }

  /** Learns all that is stored now. Serving needs no such call: it catches up by itself. */
  async catchUp(): Promise<void> {
    const snapshot = await this.index.current();
    await this.learnerFor(snapshot)?.catchUp(snapshot);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.watch);
    await this.learner?.stop();
  }

  private async model(): Promise<Model | undefined> {
    const snapshot = await this.index.latest();
    return snapshot && this.learnerFor(snapshot)?.modelFor(snapshot);
  }

  private learnerFor(snapshot: Snapshot): Learner | undefined {
    return this.isClosed ? undefined : (this.learner ??= new Learner(this.sql, snapshot, this.log));
  }

  /** Of a family, prefers the option values already in the cart, such as the buyer's size, and then a low price. */
  private offersFor(entry: Entry | undefined, chosen: readonly Offer[], now: number): string[] {
    const likenessOf = ({ optionValues = {} }: Offer): number =>
      Object.entries(optionValues).filter(([name, value]) =>
        chosen.some((offer) => offer.optionValues?.[name] === value),
      ).length;
    return (entry?.offers ?? [])
      .filter((offer) => this.index.seemsInStock(offer))
      .map((offer) => ({ id: offer.id, likeness: likenessOf(offer), price: priceAt(offer, now) }))
      .sort((a, b) => b.likeness - a.likeness || a.price - b.price)
      .slice(0, OFFERS_TRIED)
      .map(({ id }) => id);
  }
}
