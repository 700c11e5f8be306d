import { z } from 'zod';
import { NotOffered } from '../storefront/backend.ts';
import { fitted, lowestPriced } from '../storefront/fit-family.ts';
import { inBrief, productIdArgument as productId } from '../storefront/tool-parts.ts';
import { UnknownListing } from './backend.ts';
import * as records from './records.ts';
import { type MerchantTool, merchantTool } from './tool.ts';

const limit = z.int().min(1).max(50).default(20);
const days = z.int().min(1).max(90).default(7);

/** In place of `variants`, for a family too large to list. */
const parts = z
  .array(
    z.object({
      product_id: z.string(),
      label: z.string(),
      price: z.string(),
      stock: z.int().nullish(),
      highest_price: z.string().optional(),
    }),
  )
  .optional();

const getBusinessSnapshot = merchantTool({
  name: 'get_business_snapshot',
  description: 'Sum up revenue, orders and conversion for the last days, against the period before.',
  scope: 'orders:read',
  input: z.strictObject({ days }),
  output: records.snapshotSchema.shape,
  run: ({ days }, backend, { session }) => backend.getBusinessSnapshot(session, days),
});

const queryMetrics = merchantTool({
  name: 'query_metrics',
  description: 'Give one metric, day by day. A metric that the shop lacks has no points, and a note.',
  scope: 'orders:read',
  input: z.strictObject({ metric: z.enum(records.METRICS).default('revenue'), days }),
  output: records.seriesSchema.shape,
  run: ({ metric, days }, backend, { session }) => backend.queryMetrics(session, metric, days),
});

const getCampaignPerformance = merchantTool({
  name: 'get_campaign_performance',
  description:
    'List campaigns with their budget, spend and revenue. Null means not reported, and is not zero.',
  scope: 'orders:read',
  input: z.strictObject({ limit: z.int().min(1).max(20).default(10) }),
  output: { campaigns: z.array(records.campaignSchema) },
  run: async ({ limit }, backend, { session }) => ({
    campaigns: await backend.getCampaignPerformance(session, limit),
  }),
});

const searchListings = merchantTool({
  name: 'search_listings',
  description:
    "Search the shop's listings. A result with `options` is a family: its price is the lowest variant's, and its stock the sum.",
  scope: 'catalog:read',
  input: z.strictObject({
    query: z.string().max(500).default('').describe('Words, a SKU or a barcode. Empty to browse'),
    category: z.string().max(200).optional(),
    limit: z.int().min(1).max(12).default(6),
    offset: z.int().min(0).default(0).describe('The `next_offset` of the page before'),
  }),
  output: records.listingPageSchema.shape,
  async run(query, backend, { session }) {
    const page = await backend.searchListings(session, query);
    return { ...page, listings: page.listings.map((listing) => ({ ...inBrief(listing), tags: undefined })) };
  },
});

const getListing = merchantTool({
  name: 'get_listing',
  description:
    'Describe a listing. A family lists its `variants`. A very large one lists `parts`: get one to see its variants.',
  scope: 'catalog:read',
  input: z.strictObject({ product_id: productId }),
  output: { listing: records.listingDetailsSchema.extend({ parts }) },
  async run({ product_id }, backend, { session }) {
    const listing = await fitted(
      product_id,
      (id) => backend.getListing(session, id),
      (rows: records.ListingRow[]) => ({
        price: lowestPriced(rows).price,
        stock: rows.reduce<number | null>(
          (total, { stock }) => (total === null || stock === null ? null : total + stock),
          0,
        ),
      }),
    );
    if (!listing) throw new UnknownListing(product_id);
    return { listing };
  },
});

const getPricingContext = merchantTool({
  name: 'get_pricing_context',
  description:
    "Give a listing's price, cost, competitors and the range that one price update may reach. A family lists them by variant, or lists `parts`.",
  scope: 'catalog:read',
  input: z.strictObject({ product_id: productId }),
  output: { pricing: records.pricingContextSchema.extend({ parts }) },
  async run({ product_id }, backend, { session }) {
    const pricing = await fitted(
      product_id,
      (id) => backend.getPricingContext(session, id),
      (rows: records.PricingRow[]) => ({
        price: lowestPriced(rows).price,
        highest_price: rows.reduce((a, b) => (Number(b.price) > Number(a.price) ? b : a)).price,
      }),
    );
    if (!pricing) throw new UnknownListing(product_id);
    return { pricing };
  },
});

const getInventoryAlerts = merchantTool({
  name: 'get_inventory_alerts',
  description:
    'List what is sold out or running low, the most urgent first. A full page means that there may be more.',
  scope: 'catalog:read',
  input: z.strictObject({ limit }),
  output: { alerts: z.array(records.alertSchema) },
  run: async ({ limit }, backend, { session }) => ({
    alerts: await backend.getInventoryAlerts(session, limit),
  }),
});

const getOrderIssues = merchantTool({
  name: 'get_order_issues',
  description:
    'List the orders that need a person, the most urgent first. A full page means that there may be more.',
  scope: 'orders:read',
  input: z.strictObject({ limit }),
  output: { issues: z.array(records.issueSchema) },
  run: async ({ limit }, backend, { session }) => ({ issues: await backend.getOrderIssues(session, limit) }),
});

const getMerchantContext = merchantTool({
  name: 'get_merchant_context',
  description: "List what the shop's figures cannot show.",
  scope: 'catalog:read',
  input: z.strictObject({}),
  output: records.merchantContextSchema.shape,
  run: async (_input, backend, { session }) =>
    (await backend.getMerchantContext?.(session)) ?? { limitations: [] },
});

export const readingTools: readonly MerchantTool[] = [
  getBusinessSnapshot,
  queryMetrics,
  getCampaignPerformance,
  searchListings,
  getListing,
  getPricingContext,
  getInventoryAlerts,
  getOrderIssues,
  getMerchantContext,
];

/** For a backend that has them. Evertill's own runs no query that a model wrote. */
export const analysisTools: readonly MerchantTool[] = [
  merchantTool({
    name: 'get_analysis_schema',
    description: 'Describe the tables that execute_analysis_query can read.',
    scope: 'orders:read',
    input: z.strictObject({}),
    output: { schema: z.string() },
    async run(_input, backend, { session }) {
      if (!backend.getAnalysisSchema) throw new NotOffered('analysis');
      return { schema: await backend.getAnalysisSchema(session) };
    },
  }),
  merchantTool({
    name: 'execute_analysis_query',
    description: 'Run a query that only reads. Call get_analysis_schema first.',
    scope: 'orders:read',
    input: z.strictObject({ query: z.string().min(1).max(4000) }),
    output: records.analysisSchema.shape,
    async run({ query }, backend, { session }) {
      if (!backend.executeAnalysisQuery) throw new NotOffered('analysis');
      return backend.executeAnalysisQuery(session, query);
    },
  }),
];
