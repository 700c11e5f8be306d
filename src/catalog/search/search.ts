import type { Sql } from '../../db/database.ts';
import { availableUnits, type Stocked } from '../product.ts';
import type { CatalogIndex } from './catalog-index.ts';
import { categoryTest, type Filters, offerTest } from './filters.ts';
import { findListings, type Listing } from './listings.ts';
import { bestFirst, take } from './ranking.ts';
import type { Offer, Snapshot } from './snapshot.ts';
import type { TextMatch } from './text-index.ts';

export const MAX_PAGE_SIZE = 100;
const MAX_QUERY_LENGTH = 500;

export interface SearchQuestion extends Filters {
  /** Empty to browse. */
  query?: string;
  /** 10 by default, and never more than `MAX_PAGE_SIZE`. */
  limit?: number;
  /** The `nextOffset` of the page before. */
  offset?: number;
}

export interface SearchHit extends Listing {
  /** The variants that meet the filters. Never empty. */
  matching: Stocked[];
}

export interface SearchResult {
  hits: SearchHit[];
  /** As the index counts them, which can trail the last moments' sales and edits. */
  total: number;
  /** Absent on the last page. */
  nextOffset?: number;
  /** Nothing has every word of the query, so these are the nearest. */
  isPartial: boolean;
}

/** The index chooses and orders the listings. Every figure in the answer is then read from the database. */
export class Search {
  constructor(
    private readonly sql: Sql,
    private readonly index: CatalogIndex,
  ) {}

  async find(question: SearchQuestion, now = Date.now()): Promise<SearchResult> {
    const limit = Math.min(question.limit ?? 10, MAX_PAGE_SIZE);
    const query = (question.query ?? '').slice(0, MAX_QUERY_LENGTH).trim();
    const snapshot = await this.index.current();
    const { scores, isPartial } = this.score(snapshot, query);

    const inCategory = categoryTest(question);
    const fits = offerTest(question, now);
    const seemsToFit = (offer: Offer): boolean =>
      fits(offer) && (!question.inStock || this.index.seemsInStock(offer));
    const slots: number[] = [];
    snapshot.entries.forEach(({ category, offers, title }, slot) => {
      if (!scores[slot] || !inCategory(category) || !offers.some(seemsToFit)) return;
      // Of two titles with the same words, the shorter is more likely the thing itself than an accessory for it.
      if (query) scores[slot] *= 1 + 4 / (20 + title.length);
      slots.push(slot);
    });

    const total = slots.length;
    const ranked = bestFirst(slots, scores);
    const hits: SearchHit[] = [];
    let offset = take(ranked, question.offset ?? 0).length;
    while (hits.length < limit && offset < total) {
      const ids = take(ranked, limit - hits.length).map((slot) => snapshot.entries[slot]?.id ?? '');
      offset += ids.length;
      for (const listing of await findListings(this.sql, ids, now)) {
        const matching = listing.variants.filter(
          (variant) => fits(variant) && (!question.inStock || availableUnits(variant) > 0),
        );
        if (matching.length > 0 && inCategory(listing.product.category)) hits.push({ ...listing, matching });
      }
    }
    return { hits, total, nextOffset: offset < total ? offset : undefined, isPartial };
  }

  private score({ entries, text }: Snapshot, query: string): TextMatch {
    return query ? text.match(query) : { scores: new Float32Array(entries.length).fill(1), isPartial: false };
  }
}
