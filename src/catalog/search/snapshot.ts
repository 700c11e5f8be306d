import type { Product, Sellable } from '../product.ts';
import { type Columns, columnsOf } from './columns.ts';
import type { Pace } from '../../pace.ts';
import { Field, type TextIndex, TextIndexBuilder } from './text-index.ts';
import { codeOf, wordsOf } from './words.ts';

const INDEXED_DESCRIPTION_LENGTH = 2000;

/** A plain product or a variant that is on sale. Its price only filters: answers are read from the database. */
export type Offer = Pick<Sellable, 'id' | 'price' | 'sale' | 'optionValues' | 'backorder'>;

/** A plain product or a family. */
export interface Entry {
  id: string;
  title: string;
  category: string | undefined;
  /** Empty when the listing is off sale. */
  offers: Offer[];
}

/** The catalog at one moment, in the little that search and recommendation need. A slot is a place in `entries`. */
export interface Snapshot {
  entries: readonly Entry[];
  /** By the id of a plain product, a family or a variant. */
  slots: ReadonlyMap<string, number>;
  columns: Columns;
  text: TextIndex;
}

/** Variants may come before or after their family. */
export async function buildSnapshot(
  products: AsyncIterable<Product> | Iterable<Product>,
  pace: Pace,
): Promise<Snapshot> {
  const entries: Entry[] = [];
  const slots = new Map<string, number>();
  const onSale = new Set<Entry>();
  const text = new TextIndexBuilder();
  const combinations = new Map<string, Sellable['optionValues']>();

  // One object for each combination of option values, so that a filter judges it once.
  function shared(values: Sellable['optionValues']): Sellable['optionValues'] {
    const key = JSON.stringify(values ?? {});
    if (!combinations.has(key)) combinations.set(key, values);
    return combinations.get(key);
  }

  for await (const product of products) {
    const id = (product.kind === 'variant' && product.familyId) || product.id;
    const slot = slots.get(id) ?? entries.length;
    const entry = (entries[slot] ??= { id, title: '', category: undefined, offers: [] });
    slots.set(id, slot).set(product.id, slot);
    if (product.id === id) {
      entry.title = product.title;
      entry.category = product.category;
      if (product.active) onSale.add(entry);
    }
    if (product.active) {
      if (product.id === id) indexListing(text, slot, product);
      if (product.kind !== 'family') {
        const { price, sale, backorder } = product;
        entry.offers.push({
          id: product.id,
          price,
          sale,
          backorder,
          optionValues: shared(product.optionValues),
        });
        indexOffer(text, slot, product);
      }
    }
    await pace();
  }
  for (const [slot, entry] of entries.entries()) {
    // A copy has none of the spare room that `push` leaves.
    entry.offers = onSale.has(entry) ? entry.offers.slice() : [];
    if (slot % 1024 === 0) await pace();
  }
  return {
    entries,
    slots,
    columns: await columnsOf(entries, pace),
    text: await text.finish(entries.length, pace),
  };
}

function indexListing(text: TextIndexBuilder, slot: number, product: Product): void {
  const { title, brand = '', category = '', tags = [], description = '' } = product;
  text.add(slot, Field.title, wordsOf(title));
  text.add(slot, Field.label, wordsOf([brand, category, ...tags].join(' ')));
  text.add(slot, Field.description, wordsOf(description.slice(0, INDEXED_DESCRIPTION_LENGTH)));
}

function indexOffer(text: TextIndexBuilder, slot: number, { optionValues = {}, sku, gtin }: Sellable): void {
  const codes = [sku, gtin].filter((code) => code !== undefined);
  text.add(slot, Field.variant, wordsOf([...Object.entries(optionValues).flat(), ...codes].join(' ')));
  text.add(slot, Field.variant, codes.map(codeOf));
}
