import { z } from 'zod';

/** Major units, as on a price tag, so that a model never takes cents for dollars. A string, so that it is exact. */
export const decimal = z.string().regex(/^-?\d+(\.\d+)?$/);

export const optionValues = z.record(z.string(), z.string());

const content = {
  title: z.string(),
  description: z.string().optional(),
  image_url: z.string().optional(),
  url: z.string().optional(),
};

/** Plain without `options`, a family with them, and a variant with `option_values` and `variant_of`. */
export const productSchema = z.object({
  product_id: z.string(),
  ...content,
  brand: z.string().optional(),
  category: z.string().optional(),
  /** For a family, the lowest price in stock. */
  price: decimal,
  /** A family is in stock while any variant is. */
  in_stock: z.boolean(),
  options: z.record(z.string(), z.array(z.string())).optional(),
  option_values: optionValues.optional(),
  variant_of: z.string().optional(),
});

/** A variant inside its family's details. It repeats none of the family's content. */
export const variantRowSchema = z.object({
  product_id: z.string(),
  option_values: optionValues,
  price: decimal,
  in_stock: z.boolean(),
  ...z.object(content).partial().shape,
});

export const detailsSchema = productSchema.extend({ variants: z.array(variantRowSchema).optional() });

export const searchPageSchema = z.object({
  products: z.array(productSchema),
  total: z.int(),
  next_offset: z.int().optional(),
  note: z.string().optional(),
});

export const recommendationSchema = z.object({
  product_id: z.string(),
  variant_of: z.string().optional(),
  ...content,
  price: decimal,
  reason: z.string(),
});

const line = z.object({
  product_id: z.string(),
  title: z.string(),
  quantity: z.int(),
  unit_price: decimal,
  subtotal: decimal,
});

export const cartSchema = z.object({
  /** Before shipping and tax. */
  subtotal: decimal,
  /** What stands in the way of buying it as it is. */
  problems: z.array(z.string()),
  lines: z.array(line.extend({ image_url: z.string().optional() })),
});

export const orderSchema = z.object({
  order_id: z.string(),
  status: z.string(),
  placed_at: z.iso.datetime(),
  total: decimal,
  refunded: decimal,
  lines: z.array(line),
  shipments: z.array(
    z.object({
      carrier: z.string().optional(),
      tracking_number: z.string().optional(),
      tracking_url: z.string().optional(),
      shipped_at: z.iso.datetime(),
      delivered_at: z.iso.datetime().optional(),
    }),
  ),
});

export const destinationSchema = z.object({
  country: z.string().min(2).max(100).describe('ISO 3166 code, such as US'),
  region: z.string().max(100).optional(),
  postal_code: z.string().max(20).optional(),
});

export const preferencesSchema = z.object({
  /** Such as a size, from past orders. */
  option_values: optionValues,
  destination: destinationSchema.optional(),
  fulfillment_option: z.string().optional(),
});

export const policySchema = z.object({ title: z.string(), text: z.string(), url: z.string().optional() });

export const fulfillmentOptionSchema = z.object({
  option_id: z.string(),
  type: z.string(),
  title: z.string(),
  price: decimal,
  earliest: z.iso.date().optional(),
  latest: z.iso.date().optional(),
});

/** Something that happened outside the conversation. Its id makes sure that it is told once. */
export const eventSchema = z.object({ id: z.string(), type: z.string(), text: z.string() });

export type ProductRecord = z.infer<typeof productSchema>;
export type VariantRow = z.infer<typeof variantRowSchema>;
export type ProductDetails = z.infer<typeof detailsSchema>;
export type SearchPage = z.infer<typeof searchPageSchema>;
export type Recommendation = z.infer<typeof recommendationSchema>;
export type CartRecord = z.infer<typeof cartSchema>;
export type OrderRecord = z.infer<typeof orderSchema>;
export type Destination = z.infer<typeof destinationSchema>;
export type Preferences = z.infer<typeof preferencesSchema>;
export type Policy = z.infer<typeof policySchema>;
export type FulfillmentOptionRecord = z.infer<typeof fulfillmentOptionSchema>;
export type AppEvent = z.infer<typeof eventSchema>;
