import { availableUnits, priceAt, type Stocked, type StoredProduct } from '../../src/catalog/product.ts';
import type { Listing } from '../../src/catalog/search/listings.ts';
import type { Amount } from '../../src/money/arithmetic.ts';
import { uriOf } from './fields.ts';

export interface Pricing {
  currency: string;
  now: number;
}

export interface Selection {
  name: string;
  label: string;
}

export function productOf(listing: Listing, variants: object[], { currency }: Pricing): object {
  const { product, lowestPrice, highestPrice } = listing;
  return {
    ...describe(product, product),
    categories: product.category ? [{ value: product.category, taxonomy: 'merchant' }] : undefined,
    price_range: { min: { amount: lowestPrice, currency }, max: { amount: highestPrice, currency } },
    options: optionsOf(listing),
    variants,
    tags: product.tags,
  };
}

export function variantOf(variant: Stocked, { product }: Listing, { currency, now }: Pricing): object {
  const priceOf = (amount: Amount): object => ({ amount, currency });
  const price = priceAt(variant, now);
  const available = isAvailable(variant);
  const isBackOrder = variant.stock !== null && variant.stock <= variant.reserved;
  return {
    ...describe(variant, product),
    sku: variant.sku,
    barcodes: variant.gtin ? [{ type: 'GTIN', value: variant.gtin }] : undefined,
    price: priceOf(price),
    list_price: price < variant.price ? priceOf(variant.price) : undefined,
    availability: {
      available,
      status: available ? (isBackOrder ? 'backorder' : 'in_stock') : 'out_of_stock',
    },
    options: variant.optionValues && selectionsOf(variant),
  };
}

/** With `selected`, each value says whether it can be bought together with the other selections. */
export function optionsOf({ product, variants }: Listing, selected?: Selection[]): object[] | undefined {
  if (product.kind !== 'family') return undefined;
  const signalsOf = (name: string, label: string): object => {
    if (!selected) return {};
    const wanted = [...selected.filter((other) => other.name !== name), { name, label }];
    const fitting = variants.filter((variant) => hasSelections(variant, wanted));
    return { exists: fitting.length > 0, available: fitting.some(isAvailable) };
  };
  return Object.entries(product.options)
    .filter(([, labels]) => labels.length > 0)
    .map(([name, labels]) => ({
      name,
      values: labels.map((label) => ({ label, ...signalsOf(name, label) })),
    }));
}

export function selectionsOf({ optionValues = {} }: Stocked): Selection[] {
  return Object.entries(optionValues).map(([name, label]) => ({ name, label }));
}

export function hasSelections({ optionValues = {} }: Stocked, wanted: Selection[]): boolean {
  return wanted.every(({ name, label }) => optionValues[name] === label);
}

/** The first variant is the featured one, so those that can be bought lead. */
export function featuredFirst(variants: Stocked[]): Stocked[] {
  return variants.toSorted((a, b) => Number(isAvailable(b)) - Number(isAvailable(a)));
}

function isAvailable(variant: Stocked): boolean {
  return availableUnits(variant) > 0;
}

function describe(item: StoredProduct, family: StoredProduct): object {
  const image = uriOf(item.imageUrl ?? family.imageUrl);
  return {
    id: item.id,
    title: item.title,
    description: { plain: item.description ?? family.description ?? '' },
    url: uriOf(item.url ?? family.url),
    media: image && [{ type: 'image', url: image }],
  };
}
