import { z } from 'zod';
import { decimal, optionValues } from '../storefront/records.ts';

const note = z.string().optional();

const status = z.enum(['active', 'paused', 'partly_paused', 'off_sale']);

const figures = {
  /** Before any sale. For a family, the lowest of its variants, in stock or not. */
  price: decimal,
  /** For a family, the sum. Null when it is not counted. */
  stock: z.int().nullable(),
};

export const listingSchema = z.object({
  product_id: z.string(),
  title: z.string(),
  description: z.string().optional(),
  brand: z.string().optional(),
  category: z.string().optional(),
  tags: z.array(z.string()).optional(),
  status,
  ...figures,
  options: z.record(z.string(), z.array(z.string())).optional(),
  option_values: optionValues.optional(),
  variant_of: z.string().optional(),
  note,
});

export const listingRowSchema = z.object({
  product_id: z.string(),
  option_values: optionValues,
  status,
  ...figures,
});

export const listingDetailsSchema = listingSchema.extend({ variants: z.array(listingRowSchema).optional() });

export const listingPageSchema = z.object({
  listings: z.array(listingSchema),
  total: z.int(),
  next_offset: z.int().optional(),
});

const pricing = {
  price: decimal,
  sale_price: decimal.optional(),
  cost: decimal.nullable(),
  /** The range that one price update may reach. */
  min_price: decimal,
  min_price_basis: z.enum(['cost', 'store_rule']),
  max_price: decimal,
  lowest_competitor_price: decimal.nullable(),
};

export const pricingRowSchema = z.object({ product_id: z.string(), option_values: optionValues, ...pricing });

/** A family has `price`, `highest_price` and `variants`. Anything else has the other figures itself. */
export const pricingContextSchema = z.object({
  product_id: z.string(),
  title: z.string(),
  ...z.object(pricing).partial().shape,
  price: decimal,
  highest_price: decimal.optional(),
  variants: z.array(pricingRowSchema).optional(),
  note,
});

const periodSchema = z.object({
  revenue: decimal,
  orders: z.int(),
  average_order_value: decimal.nullable(),
  /** From 0 to 1. */
  conversion_rate: z.number().nullable(),
  traffic: z.int().nullable(),
});

/** The note says why each null is one. */
export const snapshotSchema = z.object({ current: periodSchema, previous: periodSchema, note });

export const METRICS = ['revenue', 'orders', 'average_order_value', 'conversion_rate', 'traffic'] as const;

/** A metric that the shop lacks has no points, and a note. */
export const seriesSchema = z.object({
  metric: z.string(),
  points: z.array(z.object({ date: z.iso.date(), value: z.union([decimal, z.number()]).nullable() })),
  note,
});

export const campaignSchema = z.object({
  name: z.string(),
  channel: z.string().optional(),
  budget: decimal.nullable(),
  discount_code: z.string().optional(),
  starts_at: z.iso.datetime().optional(),
  ends_at: z.iso.datetime().optional(),
  spend: decimal.nullable(),
  revenue: decimal.nullable(),
  orders: z.int().nullable(),
  note,
});

export const alertSchema = z.object({
  kind: z.string(),
  product_id: z.string(),
  variant_of: z.string().optional(),
  title: z.string(),
  stock: z.int(),
});

export const issueSchema = z.object({
  kind: z.string(),
  order_id: z.string(),
  since: z.iso.datetime(),
  total: decimal,
  text: z.string(),
});

export const merchantContextSchema = z.object({
  /** What the figures cannot show, store-wide. */
  limitations: z.array(z.object({ source: z.string(), text: z.string() })),
});

export const analysisSchema = z.object({
  columns: z.array(z.string()),
  rows: z.array(z.array(z.union([z.string(), z.number(), z.null()]))),
  note,
});

/** Amounts are in major units, and counts are digits. Null is no value. */
export const changeItemSchema = z.object({
  /** A product's id, or a campaign's name. */
  target: z.string(),
  title: z.string().optional(),
  field: z.string(),
  before: z.string().nullable(),
  after: z.string().nullable(),
  /** A price may not be cut to below this, which is usually the item's cost. */
  floor: decimal.optional(),
  note,
});

const actor = z.object({ id: z.string(), name: z.string() });

export const CHANGE_KINDS = [
  'listing_update',
  'price_update',
  'inventory_action',
  'promotion',
  'campaign',
] as const;

export const changeSchema = z.object({
  id: z.string(),
  kind: z.enum(CHANGE_KINDS),
  status: z.enum(['staged', 'applied', 'discarded']),
  /** In the words of whoever staged it, which may be a model. The items are what is applied. */
  reason: z.string().optional(),
  currency: z.string(),
  items: z.array(changeItemSchema),
  /** When a promotion runs. */
  starts_at: z.iso.datetime().optional(),
  ends_at: z.iso.datetime().optional(),
  staged_by: actor,
  staged_at: z.iso.datetime(),
  decided_by: actor.optional(),
  decided_at: z.iso.datetime().optional(),
});

export type ListingRecord = z.infer<typeof listingSchema>;
export type ListingRow = z.infer<typeof listingRowSchema>;
export type ListingDetails = z.infer<typeof listingDetailsSchema>;
export type ListingPage = z.infer<typeof listingPageSchema>;
export type PricingRow = z.infer<typeof pricingRowSchema>;
export type PricingContext = z.infer<typeof pricingContextSchema>;
export type BusinessSnapshot = z.infer<typeof snapshotSchema>;
export type Metric = (typeof METRICS)[number];
export type MetricSeries = z.infer<typeof seriesSchema>;
export type CampaignRecord = z.infer<typeof campaignSchema>;
export type InventoryAlert = z.infer<typeof alertSchema>;
export type OrderIssue = z.infer<typeof issueSchema>;
export type MerchantContext = z.infer<typeof merchantContextSchema>;
export type Analysis = z.infer<typeof analysisSchema>;
export type Actor = z.infer<typeof actor>;

export type ChangeItem = z.infer<typeof changeItemSchema> & {
  /** A backend's own mark of the state that the item rests on, to tell later whether it is stale. Nobody is shown it. */
  version?: string;
};

export type StagedChange = Omit<z.infer<typeof changeSchema>, 'items'> & { items: ChangeItem[] };
