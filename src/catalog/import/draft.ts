import { UserError } from '../../errors.ts';
import type { Family, Sellable } from '../product.ts';
import { RowFault } from './faults.ts';

export const MAX_ROWS = 500_000;

export type Content = Partial<
  Pick<Family, 'title' | 'description' | 'imageUrl' | 'url' | 'brand' | 'category' | 'tags'>
>;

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
  readonly offers: Offer[] = [];
  readonly parents = new Map<string, Parent>();
  readonly skipped: RowNote[] = [];
  readonly warnings: RowNote[] = [];

  add(offer: Offer): Offer {
    this.offers.push(offer);
    this.checkSize();
    return offer;
  }

  addParent(parent: Parent): void {
    if (!this.parents.has(parent.id)) this.parents.set(parent.id, parent);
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

  private checkSize(): void {
    if (this.offers.length + this.skipped.length <= MAX_ROWS) return;
    throw new UserError(
      `The file lists more than ${MAX_ROWS} products. Split it, and import each part under its own --source.`,
    );
  }
}
