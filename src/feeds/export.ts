import type { ShopConfig } from '../config/shop-schema.ts';
import type { Sql } from '../db/database.ts';
import { acpProductOf } from './acp-feed.ts';
import { FILE_TYPES, type FileType, jsonLines } from './file-types.ts';
import { type Column, googleColumns, openAiColumns, type Value } from './flat-feeds.ts';
import { type Listing, listingPages, type Offer } from './listings.ts';

export type FeedFormat = 'acp' | 'openai' | 'google';
export type FileTypeName = keyof typeof FILE_TYPES;

/** The file types that each format's receiver takes. The first is the default. */
export const FORMAT_FILE_TYPES: Record<FeedFormat, [FileTypeName, ...FileTypeName[]]> = {
  acp: ['jsonl'],
  openai: ['jsonl', 'csv', 'tsv'],
  google: ['xml', 'tsv'],
};

/** One pass over the catalog. Its counts are complete once `text` has ended. */
export class FeedExport {
  items = 0;
  /** What a receiver will refuse rows for, with how many rows and the first of them. */
  readonly gaps = new Map<string, { count: number; example: string }>();

  constructor(
    private readonly sql: Sql,
    private readonly shop: ShopConfig,
  ) {}

  async *text(format: FeedFormat, typeName: FileTypeName): AsyncGenerator<string> {
    const { shop } = this;
    if (format === 'acp') {
      for await (const listings of this.pages())
        yield jsonLines(listings.map((each) => acpProductOf(each, shop)));
      return;
    }
    const type: FileType = FILE_TYPES[typeName];
    const columns = format === 'openai' ? openAiColumns(shop) : googleColumns(shop);
    const names = columns.map(({ name }) => name);
    yield type.head(names, shop);
    for await (const listings of this.pages()) {
      const rows = listings.flatMap((listing) =>
        listing.offers.map((offer) => this.row(columns, offer, listing)),
      );
      yield type.rows(names, rows);
    }
    yield type.tail ?? '';
  }

  private async *pages(): AsyncGenerator<Listing[]> {
    for await (const { listings } of listingPages(this.sql, this.shop)) {
      for (const { offers } of listings) this.items += offers.length;
      yield listings;
    }
  }

  private row(columns: Column[], offer: Offer, listing: Listing): Value[] {
    return columns.map(({ name, valueOf, isRequired, maxLength = Infinity }) => {
      const value = valueOf(offer, listing);
      if (isRequired && !value) this.noteGap(`no ${name}`, offer);
      if (typeof value === 'string' && value.length > maxLength)
        this.noteGap(`${name} over ${maxLength} characters`, offer);
      return value;
    });
  }

  private noteGap(fault: string, { id }: Offer): void {
    const { count = 0, example = id } = this.gaps.get(fault) ?? {};
    this.gaps.set(fault, { count: count + 1, example });
  }
}
