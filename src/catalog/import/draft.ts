import { UserError } from '../../errors.ts';
import type { Family, Sellable } from '../product.ts';
import { RowFault } from './faults.ts';
import type { Shelf } from './shelf.ts';

export const MAX_ROWS = 500_000;

/** What only describes a product. It plays no part in an import's decisions, so it waits on the shelf. */
export type Details = Pick<Family, 'description' | 'imageUrl' | 'url' | 'brand' | 'category' | 'tags'>;

export type Content = Details & { title?: string };

export type Shelved<Record extends Details> = Omit<Record, keyof Details> & { slot: number };

/**
 * A priced row. Its figures are still text, because what `1,299` means depends on the rest of the file.
 * Content that it lacks comes from its parent.
 */
export interface Offer extends Content, Pick<Sellable, 'id' | 'sku' | 'gtin' | 'optionValues'> {
  row: number;
  /** A second identity, for when another row has the same id. */
  spareId?: string;
  parentId?: string;
  active: boolean;
  price: string | { minorUnits: number; currency: string };
  sale?: { price: string; startsAt?: number; endsAt?: number };
  cost?: string;
  /** Absent when stock is not counted. */
  quantity?: string;
  /** For a quantity that several variants hold in common: which of them this is. */
  share?: { index: number; of: number };
  soldOut?: boolean;
  /** Stock is counted, but the file does not have the count. */
  countUnknown?: boolean;
  backorder?: boolean;
  digital?: boolean;
  taxClass?: string;
  /** A number and its unit. */
  weight?: string;
}

/** What offers share. It becomes a family when it has two or more of them. */
export interface Parent extends Content {
  id: string;
  active: boolean;
}

export interface RowNote {
  row: number;
  reason: string;
}

/** What a format's reader has made of a file so far. */
export class Draft {
  readonly offers: Shelved<Offer>[] = [];
  readonly parents = new Map<string, Shelved<Parent>>();
  readonly skipped: RowNote[] = [];
  readonly warnings: RowNote[] = [];

  constructor(private readonly shelf: Shelf<Details>) {}

  /** Returns the offer as it is kept, for a reader to amend when it has seen the other rows. */
  add(offer: Offer): Offer {
    const shelved = this.shelve(offer);
    this.offers.push(shelved);
    this.checkSize();
    return shelved;
  }

  addParent(parent: Parent): void {
    if (this.parents.has(parent.id)) return;
    const shelved = this.shelve(parent);
    this.parents.set(shelved.id, shelved);
  }

  skip(row: number, reason: string): void {
    this.skipped.push({ row, reason });
    this.checkSize();
  }

  warn(row: number, reason: string): void {
    this.warnings.push({ row, reason });
  }

  /** Does the work of one row, and skips the row if it is at fault. */
  attempt<Result>(row: number, work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof RowFault)) throw error;
      this.skip(row, error.message);
      return undefined;
    }
  }

  private shelve<Record extends Details>(record: Record): Shelved<Record> {
    const { description, imageUrl, url, brand, category, tags, ...rest } = record;
    const slot = this.shelf.put({ description, imageUrl, url, brand, category, tags });
    // A string cut from a parser's buffer keeps the whole buffer alive. A copy does not.
    return JSON.parse(JSON.stringify({ ...rest, slot })) as Shelved<Record>;
  }

  private checkSize(): void {
    if (this.offers.length + this.skipped.length <= MAX_ROWS) return;
    throw new UserError(
      `The file lists more than ${MAX_ROWS} products. Split it, and import each part under its own --source.`,
    );
  }
}
