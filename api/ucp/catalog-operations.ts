import { z } from 'zod';
import { findProducts } from '../../src/catalog/product-store.ts';
import type { Stocked } from '../../src/catalog/product.ts';
import { categoryTest, type Filters, offerTest } from '../../src/catalog/search/filters.ts';
import { findListings, type Listing } from '../../src/catalog/search/listings.ts';
import { HttpError } from '../../src/http/http-error.ts';
import type { Api } from '../context.ts';
import { productId, unread } from './basket.ts';
import { envelopeOf, LOOKUP, SEARCH } from './capabilities.ts';
import { notFound } from './errors.ts';
import { firstOf, listOf, text } from './fields.ts';
import { info, type Message } from './messages.ts';
import { operation } from './operation.ts';
import {
  featuredFirst,
  hasSelections,
  optionsOf,
  type Pricing,
  productOf,
  type Selection,
  selectionsOf,
  variantOf,
} from './product-view.ts';

const MAX_IDS = 100;
const MAX_OPTIONS = 20;

const amount = z.int().min(0).optional().describe('In minor units.');
const question = z.object({
  filters: z
    .object({ categories: listOf(text, 100), price: z.object({ min: amount, max: amount }) })
    .partial()
    .optional(),
  context: z.looseObject({ currency: text.optional() }).optional(),
  signals: unread,
  attribution: unread,
});

type Question = z.output<typeof question>;

const search = operation({
  name: 'search_catalog',
  description:
    "Search the shop's products by words, category and price. A variant's id goes in a cart or checkout.",
  capability: SEARCH,
  route: ['post', '/catalog/search'],
  argument: 'catalog',
  schema: () =>
    question.extend({
      query: z.string().optional(),
      pagination: z
        .object({
          cursor: z.string().regex(/^\d{1,9}$/, 'Send the cursor of the page before'),
          limit: z.int().min(1),
        })
        .partial()
        .optional(),
    }),
  async run({ api, input, terms }) {
    const { query, pagination: { cursor = 0, limit } = {} } = input;
    if (!query?.trim() && !input.filters) {
      throw new HttpError(400, 'missing', '$.query: Send a query or filters', { param: '$.query' });
    }
    const { filters, messages, pricing } = readQuestion(input, api);
    const found = await api.search.find({ ...filters, query, limit, offset: Number(cursor) }, pricing.now);
    const { hits, total, nextOffset, isPartial } = found;
    if (isPartial && hits.length > 0)
      messages.push(info('partial_match', 'Nothing has every word. These are nearest.'));
    const products = hits.map((hit) =>
      productOf(
        hit,
        featuredFirst(hit.matching).map((variant) => variantOf(variant, hit, pricing)),
        pricing,
      ),
    );
    const pagination = {
      cursor: nextOffset?.toString(),
      has_next_page: nextOffset !== undefined,
      total_count: total,
    };
    return { body: { ucp: envelopeOf(terms), products, pagination, messages } };
  },
});

const lookUp = operation({
  name: 'lookup_catalog',
  description: `Read up to ${MAX_IDS} products or variants by id.`,
  capability: LOOKUP,
  route: ['post', '/catalog/lookup'],
  argument: 'catalog',
  schema: () => question.extend({ ids: firstOf(z.array(productId).min(1), MAX_IDS + 1) }),
  async run({ api, input, terms }) {
    if (input.ids.length > MAX_IDS) {
      throw new HttpError(400, 'request_too_large', `Look up at most ${MAX_IDS} ids at once.`, {
        param: '$.ids',
      });
    }
    const { filters, messages, pricing } = readQuestion(input, api);
    const ids = [...new Set(input.ids)];
    const listings = await listingsOf(api, ids, pricing);
    const known = new Set(
      listings.flatMap(({ product, variants }) => [product, ...variants].map(({ id }) => id)),
    );
    messages.push(...ids.filter((id) => !known.has(id)).map((id) => info('not_found', id)));

    const products = listings.flatMap((listing) => {
      const { id } = listing.product;
      const variants = featuredFirst(filtered(listing, filters, pricing)).flatMap((variant, rank) => {
        const isFeatured = rank === 0 && id !== variant.id && ids.includes(id);
        const inputs = [
          ...(ids.includes(variant.id) ? [{ id: variant.id, match: 'exact' }] : []),
          ...(isFeatured ? [{ id, match: 'featured' }] : []),
        ];
        return inputs.length > 0 ? { ...variantOf(variant, listing, pricing), inputs } : [];
      });
      return variants.length > 0 ? productOf(listing, variants, pricing) : [];
    });
    return { body: { ucp: envelopeOf(terms), products, messages } };
  },
});

const getProduct = operation({
  name: 'get_product',
  description: 'Read one product in full, narrowed to the options selected so far.',
  capability: LOOKUP,
  route: ['post', '/catalog/product'],
  argument: 'catalog',
  schema: () =>
    question.extend({
      id: productId,
      selected: listOf(z.object({ name: text, label: text }), MAX_OPTIONS)
        .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'Select each option once')
        .optional(),
      preferences: listOf(text, MAX_OPTIONS).optional(),
    }),
  async run({ api, input, terms }) {
    const { filters, messages, pricing } = readQuestion(input, api);
    const [listing] = await listingsOf(api, [input.id], pricing);
    const offered = featuredFirst(listing?.variants ?? []);
    const exact = offered.find(({ id }) => id === input.id);
    const featured = exact ?? (listing?.product.id === input.id ? offered[0] : undefined);
    if (!listing || !featured) throw notFound('product', 200);

    const asked = exact ? undefined : input.selected;
    const selected = asked?.length
      ? relaxed(asked, input.preferences ?? [], offered)
      : selectionsOf(featured);
    const variants = featuredFirst(filtered(listing, filters, pricing))
      .filter((variant) => hasSelections(variant, selected))
      .sort((a, b) => Number(b === exact) - Number(a === exact))
      .map((variant) => variantOf(variant, listing, pricing));
    if (variants.length === 0) throw notFound('product within these filters', 200);
    const product = {
      ...productOf(listing, variants, pricing),
      selected,
      options: optionsOf(listing, selected),
    };
    return { body: { ucp: envelopeOf(terms), product, messages } };
  },
});

export const catalogOperations = [search, lookUp, getProduct];

/** Drops the least preferred selection until some variant has all that are left. */
function relaxed(asked: Selection[], preferences: string[], variants: Stocked[]): Selection[] {
  const rankOf = ({ name }: Selection): number => [...preferences, name].indexOf(name);
  const kept = asked.toSorted((a, b) => rankOf(a) - rankOf(b));
  while (!variants.some((variant) => hasSelections(variant, kept))) kept.pop();
  return kept;
}

function readQuestion(
  { filters = {}, context }: Question,
  { shop: { currency } }: Api,
): { filters: Filters; messages: Message[]; pricing: Pricing } {
  const isForeign = !!filters.price && (context?.currency ?? currency).toUpperCase() !== currency;
  const price = isForeign ? undefined : filters.price;
  return {
    filters: { categories: filters.categories, minPrice: price?.min, maxPrice: price?.max },
    messages: isForeign
      ? [info('price_filter_ignored', `Prices here are in ${currency}.`, '$.filters.price')]
      : [],
    pricing: { currency, now: Date.now() },
  };
}

/** The listings that these products or variants belong to. */
async function listingsOf({ database }: Api, ids: string[], { now }: Pricing): Promise<Listing[]> {
  const found = [...(await findProducts(database.read, ids)).values()];
  const owners = found.map((product) => (product.kind === 'variant' && product.familyId) || product.id);
  return findListings(database.read, [...new Set(owners)], now);
}

function filtered({ product, variants }: Listing, filters: Filters, { now }: Pricing): Stocked[] {
  return categoryTest(filters)(product.category) ? variants.filter(offerTest(filters, now)) : [];
}
