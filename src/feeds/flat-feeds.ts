import type { ShopConfig } from '../config/shop-schema.ts';
import { formatMoney } from '../money/currency.ts';
import type { Listing, Offer } from './listings.ts';

export type Value = string | number | boolean | string[] | Record<string, string> | undefined;

export interface Column {
  name: string;
  valueOf: (offer: Offer, listing: Listing) => Value;
  /** The receiver refuses a row without it, or with a longer one. */
  isRequired?: boolean;
  maxLength?: number;
}

// Both formats set these limits.
const MAX_TITLE = 150;
const MAX_DESCRIPTION = 5000;

const optional = (name: string, valueOf: Column['valueOf']): Column => ({ name, valueOf });

const required = (name: string, valueOf: Column['valueOf'], maxLength?: number): Column => ({
  name,
  valueOf,
  isRequired: true,
  maxLength,
});

/** OpenAI's flat product feed: one row for each thing that can be bought. */
export function openAiColumns(shop: ShopConfig): Column[] {
  const countries = countriesServed(shop);
  return [
    ...commonColumns(shop, { id: 'item_id', maxId: 100, url: 'url', image: 'image_url', group: 'group_id' }),
    optional('is_eligible_search', () => true),
    optional('is_eligible_checkout', () => true),
    optional('listing_has_variations', (_offer, { isFamily }) => isFamily),
    optional('variant_dict', (offer) => offer.optionValues),
    optional('product_category', (offer) => offer.category),
    optional('is_digital', (offer) => offer.digital),
    optional('weight', (offer) => offer.weightGrams || undefined),
    optional('item_weight_unit', (offer) => (offer.weightGrams ? 'g' : undefined)),
    optional('sale_price_start_date', ({ sale }) => timeOf(sale?.startsAt)),
    optional('sale_price_end_date', ({ sale }) => timeOf(sale?.endsAt)),
    optional('seller_name', () => shop.name),
    optional('seller_url', () => new URL(shop.links.terms).origin),
    optional('seller_privacy_policy', () => shop.links.privacy),
    optional('seller_tos', () => shop.links.terms),
    optional('return_policy', () => shop.links.returns),
    required('target_countries', () => (countries.length > 0 ? countries : undefined)),
    required('store_country', () => homeCountry(shop)),
  ];
}

/** Google Merchant Center's product data. */
export function googleColumns(shop: ShopConfig): Column[] {
  const option =
    (pattern: RegExp): Column['valueOf'] =>
    ({ optionValues = {} }) =>
      Object.entries(optionValues).find(([name]) => pattern.test(name))?.[1];
  return [
    ...commonColumns(shop, { id: 'id', maxId: 50, url: 'link', image: 'image_link', group: 'item_group_id' }),
    optional('color', option(/^colou?r$/i)),
    optional('size', option(/^size$/i)),
    optional('material', option(/^material$/i)),
    optional('pattern', option(/^pattern$/i)),
    optional('product_type', (offer) => offer.category),
    optional('shipping_weight', ({ weightGrams }) => (weightGrams ? `${weightGrams} g` : undefined)),
    optional('sale_price_effective_date', ({ sale }) =>
      sale?.endsAt === undefined
        ? undefined
        : `${timeOf(sale.startsAt ?? Date.now())}/${timeOf(sale.endsAt)}`,
    ),
  ];
}

export function homeCountry(shop: ShopConfig): string | undefined {
  return shop.feeds.country ?? countriesServed(shop)[0];
}

function countriesServed({ feeds, shipping }: ShopConfig): string[] {
  const shippedTo = shipping.options.flatMap(({ to = [] }) => to.map(({ country }) => country));
  return [...new Set(feeds.country ? [feeds.country, ...shippedTo] : shippedTo)];
}

function commonColumns(
  { currency }: ShopConfig,
  names: { id: string; maxId: number; url: string; image: string; group: string },
): Column[] {
  return [
    required(names.id, (offer) => offer.id, names.maxId),
    required('title', (offer) => cut(offer.title, MAX_TITLE)),
    required('description', ({ description }) => description && cut(description, MAX_DESCRIPTION)),
    required(names.url, (offer) => offer.url),
    required(names.image, (offer) => offer.imageUrl),
    required('brand', (offer) => offer.brand),
    optional('gtin', (offer) => offer.gtin),
    optional('price', (offer) => formatMoney(offer.price, currency)),
    optional('sale_price', ({ sale }) => sale && formatMoney(sale.price, currency)),
    optional('availability', (offer) => offer.availability),
    optional(names.group, (_offer, { isFamily, id }) => (isFamily ? id : undefined)),
    optional('item_group_title', (_offer, { isFamily, title }) =>
      isFamily ? cut(title, MAX_TITLE) : undefined,
    ),
  ];
}

function cut(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/\p{Cs}$/u, '');
}

function timeOf(epochMs: number | undefined): string | undefined {
  return epochMs === undefined ? undefined : new Date(epochMs).toISOString().replace(/\.\d+/, '');
}
