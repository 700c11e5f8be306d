import type { Sql } from '../../db/database.ts';
import { availableUnits, type Stocked } from '../product.ts';
import type { CatalogIndex } from './catalog-index.ts';
import { categoryTest, type Filters, listingTest, offerTest } from './filters.ts';
import { findListings, type Listing } from './listings.ts';
import type { Meanings } from './meanings.ts';
import { bestFirst, take } from './ranking.ts';
import type { Snapshot } from './snapshot.ts';
import type { TextMatch } from './text-index.ts';

export const MAX_PAGE_SIZE = 100;
const MAX_QUERY_LENGTH = 500;
/** With this many listings that have every word, embeddings are not worth a call to their endpoint. */
const ENOUGH_BY_TEXT = 10;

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
  usedEmbeddings: boolean;
}

interface Matches extends TextMatch {
  slots: number[];
  usedEmbeddings: boolean;
}

/** The index chooses and orders the listings. Every figure in the answer is then read from the database. */
export class Search {
  constructor(
    private readonly sql: Sql,
    private readonly index: CatalogIndex,
    private readonly meanings?: Meanings,
  ) {}

  async find(question: SearchQuestion, now = Date.now()): Promise<SearchResult> {
    const limit = Math.min(question.limit ?? 10, MAX_PAGE_SIZE);
    const query = (question.query ?? '').slice(0, MAX_QUERY_LENGTH).trim();
    const snapshot = await this.index.current();
    const inCategory = categoryTest(question);
    const fits = offerTest(question, now);
    const isWanted = listingTest(snapshot, this.index, question, now);
    const { slots, scores, isPartial, usedEmbeddings } = await this.match(snapshot, query, isWanted);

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
    return { hits, total, nextOffset: offset < total ? offset : undefined, isPartial, usedEmbeddings };
  }

  private async match(
    snapshot: Snapshot,
    query: string,
    isWanted: (slot: number) => boolean,
  ): Promise<Matches> {
    const { entries, columns, text } = snapshot;
    const everything = (): TextMatch => ({
      scores: new Float32Array(entries.length).fill(1),
      isPartial: false,
    });
    const { scores, isPartial } = query ? text.match(query) : everything();
    const slots: number[] = [];
    let highest = 0;
    for (let slot = 0; slot < entries.length; slot++) {
      let score = scores[slot] ?? 0;
      if (score === 0 || !isWanted(slot)) continue;
      // Of two titles with the same words, the shorter is more likely the thing itself than an accessory for it.
      if (query) scores[slot] = score *= 1 + 4 / (20 + (columns.titleLengths[slot] ?? 0));
      highest = Math.max(highest, score);
      slots.push(slot);
    }

    void this.meanings?.follow(snapshot);
    const needsMore = query !== '' && !text.isCode(query) && (isPartial || slots.length < ENOUGH_BY_TEXT);
    const near = needsMore ? await this.meanings?.near(snapshot, query, isWanted) : undefined;
    if (near) {
      for (const slot of near.keys()) if (scores[slot] === 0) slots.push(slot);
      for (const slot of slots) {
        const share = (scores[slot] ?? 0) / (highest || 1);
        // A listing with every word stays ahead of any that is only near. Some of the words count for a little.
        scores[slot] = (near.get(slot) ?? 0) + (isPartial ? share / 4 : share && 2 + share);
      }
    }
    return { slots, scores, isPartial, usedEmbeddings: near !== undefined };
  }
}
