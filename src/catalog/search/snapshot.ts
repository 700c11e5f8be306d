import type { Product, Sellable } from '../product.ts';
import type { Pace } from './pace.ts';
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
  /** By slot, in characters. Zero for a listing that is off sale. */
  titleLengths: Uint16Array;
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
  const categories = new Map<string | undefined, string | undefined>();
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
      if (!categories.has(product.category)) categories.set(product.category, product.category);
      entry.category = categories.get(product.category);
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
  const titleLengths = new Uint16Array(entries.length);
  for (const [slot, entry] of entries.entries()) {
    // A copy has none of the spare room that `push` leaves.
    entry.offers = onSale.has(entry) ? entry.offers.slice() : [];
    if (entry.offers.length > 0) titleLengths[slot] = Math.min(1 + entry.title.length, 1000);
    if (slot % 1024 === 0) await pace();
  }
  return { entries, slots, titleLengths, text: await text.finish(entries.length, pace) };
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
