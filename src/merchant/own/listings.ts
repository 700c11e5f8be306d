import { findProduct, findVariants } from '../../catalog/product-store.ts';
import { priceAt, type Stocked, type StoredProduct } from '../../catalog/product.ts';
import { figuresOf } from '../../catalog/search/figures.ts';
import type { Sql } from '../../db/database.ts';
import type { Amount } from '../../money/arithmetic.ts';
import { toDecimal } from '../../money/currency.ts';
import { inOptionOrder } from '../../storefront/views.ts';
import { allowedMove } from '../guardrails.ts';
import type { ListingDetails, ListingRecord, PricingContext, PricingRow } from '../records.ts';
import type { Guardrails } from '../settings.ts';

/** Any product, on sale or not, with what can be bought of it: a family's variants, or else itself. */
export interface Entry {
  product: StoredProduct;
  variants: Stocked[];
}

export async function findEntry(sql: Sql, id: string): Promise<Entry | undefined> {
  const product = await findProduct(sql, id);
  if (product?.kind !== 'family') return product && { product, variants: [product] };
  const variants = inOptionOrder(product, await findVariants(sql, id));
  return variants.length > 0 ? { product, variants } : undefined;
}

export function statusOf({ product, variants }: Entry): ListingRecord['status'] {
  if (!product.active) return 'off_sale';
  if (product.paused) return 'paused';
  return variants.some(({ paused }) => paused) ? 'partly_paused' : 'active';
}

export function listingView(entry: Entry, currency: string): ListingRecord {
  const { product } = entry;
  const { id, title, description, brand, category, tags } = product;
  const { lowestPrice, stock } = regularFigures(entry);
  return {
    product_id: id,
    title,
    description,
    brand,
    category,
    tags,
    status: statusOf(entry),
    price: toDecimal(lowestPrice, currency),
    stock,
    ...(product.kind === 'family'
      ? { options: product.options }
      : { option_values: product.optionValues, variant_of: product.familyId }),
    note: stock === null ? 'A stock of null is not counted.' : undefined,
  };
}

export function detailsView(entry: Entry, currency: string): ListingDetails {
  if (entry.product.kind !== 'family') return listingView(entry, currency);
  const variants = entry.variants.map((variant) => ({
    product_id: variant.id,
    option_values: variant.optionValues ?? {},
    status: statusOf({ product: variant, variants: [] }),
    price: toDecimal(variant.price, currency),
    stock: variant.stock,
  }));
  return { ...listingView(entry, currency), variants };
}

export function pricingView(
  entry: Entry,
  competitorPrices: ReadonlyMap<string, Amount>,
  { maxPriceMove }: Guardrails,
  currency: string,
): PricingContext {
  const decimal = (amount: Amount | undefined): string | null =>
    amount ? toDecimal(amount, currency) : null;
  const rows = entry.variants.map((variant): PricingRow => {
    const { id, price, cost = 0 } = variant;
    const move = allowedMove(price, maxPriceMove);
    const today = priceAt(variant, Date.now());
    return {
      product_id: id,
      option_values: variant.optionValues ?? {},
      price: toDecimal(price, currency),
      sale_price: today === price ? undefined : toDecimal(today, currency),
      cost: decimal(cost),
      min_price: toDecimal(Math.min(price, Math.max(cost, price - move, 1)), currency),
      min_price_basis: cost > price - move ? 'cost' : 'store_rule',
      max_price: toDecimal(price + move, currency),
      lowest_competitor_price: decimal(competitorPrices.get(id)),
    };
  });
  const notes = [
    rows.some(({ cost }) => cost === null) && 'A cost of null is not in the catalog.',
    rows.some((row) => row.lowest_competitor_price === null) &&
      "A competitor's price of null has not been recorded lately.",
  ];
  const { lowestPrice, highestPrice } = regularFigures(entry);
  return {
    product_id: entry.product.id,
    title: entry.product.title,
    price: toDecimal(lowestPrice, currency),
    ...(entry.product.kind === 'family'
      ? { highest_price: toDecimal(highestPrice, currency), variants: rows }
      : rows[0]),
    note: notes.filter(Boolean).join(' ') || undefined,
  };
}

/** A price update changes the regular price, so that is the one that a merchant is shown. */
function regularFigures({ product, variants }: Entry): NonNullable<ReturnType<typeof figuresOf>> {
  const regular = variants.map((variant) => ({ ...variant, sale: undefined }));
  const figures = figuresOf(regular, 0);
  if (!figures) throw new Error(`${product.id} has no variants`);
  return figures;
}
