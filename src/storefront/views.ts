import type { Cart } from '../carts/cart.ts';
import { availableUnits, type Family, priceAt, type Stocked } from '../catalog/product.ts';
import type { Listing } from '../catalog/search/listings.ts';
import { toDecimal } from '../money/currency.ts';
import { type Order, refunded } from '../orders/order.ts';
import type { FulfillmentOption, Line } from '../pricing/quote.ts';
import type {
  CartRecord,
  FulfillmentOptionRecord,
  OrderRecord,
  ProductRecord,
  VariantRow,
} from './records.ts';

const iso = (at: number): string => new Date(at).toISOString();

export function listingView({ product, variants, price, inStock }: Listing, currency: string): ProductRecord {
  const { id, title, description, imageUrl, url, brand, category } = product;
  return {
    product_id: id,
    title,
    description,
    image_url: imageUrl,
    url,
    brand,
    category,
    price: toDecimal(price, currency),
    in_stock: inStock,
    options: product.kind === 'family' ? optionsOf(product, variants) : undefined,
  };
}

/** Only the values that some variant has, in the family's order. */
function optionsOf({ options }: Family, variants: Stocked[]): Record<string, string[]> {
  return Object.fromEntries(
    Object.entries(options).map(([name, values]) => {
      const sold = new Set(variants.map((variant) => variant.optionValues?.[name]));
      return [name, values.filter((value) => sold.has(value))];
    }),
  );
}

/** In the order of the family's options: S, M, L, and not as the ids happen to sort. */
export function inOptionOrder({ options }: Family, variants: Stocked[]): Stocked[] {
  const ranks = Object.entries(options).map(([name, values]) => {
    const positions = new Map(values.map((value, position) => [value, position]));
    return (variant: Stocked): number => positions.get(variant.optionValues?.[name] ?? '') ?? values.length;
  });
  return variants.toSorted((a, b) => ranks.map((rank) => rank(a) - rank(b)).find(Boolean) ?? 0);
}

export function variantRow(family: Family, variant: Stocked, currency: string): VariantRow {
  const own = (field: 'description' | 'imageUrl'): string | undefined =>
    variant[field] === family[field] ? undefined : variant[field];
  return {
    product_id: variant.id,
    option_values: variant.optionValues ?? {},
    price: toDecimal(priceAt(variant, Date.now()), currency),
    in_stock: availableUnits(variant) > 0,
    // The importer's title for a variant is the family's with the option values, which the row has already.
    title: variant.title.startsWith(family.title) ? undefined : variant.title,
    description: own('description'),
    image_url: own('imageUrl'),
  };
}

function lineView(line: Line, currency: string): OrderRecord['lines'][number] {
  return {
    product_id: line.productId,
    title: line.title,
    quantity: line.quantity,
    unit_price: toDecimal(line.unitPrice, currency),
    subtotal: toDecimal(line.subtotal - line.promotion, currency),
  };
}

export function cartView(cart: Cart | undefined, currency: string): CartRecord {
  const { lines = [], problems = [], totals } = cart?.quote ?? {};
  return {
    subtotal: toDecimal(totals ? totals.subtotal - totals.promotion : 0, currency),
    problems: problems.map(({ text }) => text),
    lines: lines.map((line) => ({ ...lineView(line, currency), image_url: line.imageUrl })),
  };
}

/** Without the order's link, name or address: the link is a credential, and a model needs neither of the others. */
export function orderView(order: Order): OrderRecord {
  const { lines, totals, currency } = order.checkout.quote;
  return {
    order_id: order.id,
    status: order.status,
    placed_at: iso(order.createdAt),
    total: toDecimal(totals.total, currency),
    refunded: toDecimal(refunded(order), currency),
    lines: lines.map((line) => lineView(line, currency)),
    shipments: order.shipments.map(({ carrier, trackingNumber, trackingUrl, shippedAt, deliveredAt }) => ({
      carrier,
      tracking_number: trackingNumber,
      tracking_url: trackingUrl,
      shipped_at: iso(shippedAt),
      delivered_at: deliveredAt ? iso(deliveredAt) : undefined,
    })),
  };
}

export function fulfillmentView(option: FulfillmentOption, currency: string): FulfillmentOptionRecord {
  const day = (at: number | undefined): string | undefined => (at ? iso(at).slice(0, 10) : undefined);
  const { id, type, title, price, earliestAt, latestAt } = option;
  return {
    option_id: id,
    type,
    title,
    price: toDecimal(price, currency),
    earliest: day(earliestAt),
    latest: day(latestAt),
  };
}
