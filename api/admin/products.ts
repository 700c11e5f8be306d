import { z } from 'zod';
import { findProduct, findVariants, listProducts, saveProduct } from '../../src/catalog/product-store.ts';
import { MAX_PRODUCT_ID_LENGTH, type Sellable, type StoredProduct } from '../../src/catalog/product.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { MAX_AMOUNT } from '../../src/money/arithmetic.ts';
import { STANDARD_CLASS } from '../../src/pricing/tax.ts';
import { type AdminRoute, found, noInput, page, pageOf, pageQuery, route, time, timeOf } from './route.ts';

export const MAX_STOCK = 1_000_000_000;

const amount = z.int().min(0).max(MAX_AMOUNT);
const webUrl = z.url({ protocol: /^https?$/, normalize: true }).max(2048);

const productBody = z.strictObject({
  title: z.string().min(1).max(256),
  price: amount,
  stock: z
    .int()
    .min(0)
    .max(MAX_STOCK)
    .nullable()
    .describe('Units on hand, reserved ones included; null if untracked'),
  description: z.string().max(10_000).optional(),
  sku: z.string().max(256).optional(),
  tags: z.array(z.string().min(1).max(256)).max(250).optional(),
  cost: amount.optional(),
  active: z.boolean().optional(),
  digital: z.boolean().optional(),
  backorder: z.boolean().optional(),
  tax_class: z.string().min(1).max(64).optional(),
  weight_grams: z.int().min(0).max(MAX_STOCK).optional(),
  image_url: webUrl.optional(),
  url: webUrl.optional(),
});

export const productView = productBody.partial().extend({
  id: z.string(),
  kind: z.enum(['plain', 'family', 'variant']),
  title: z.string(),
  description: z.string().optional(),
  tags: z.array(z.string()).optional(),
  paused: z.boolean(),
  options: z.record(z.string(), z.array(z.string())).optional().describe("A family's options"),
  family_id: z.string().optional(),
  option_values: z.record(z.string(), z.string()).optional(),
  sale: z.object({ price: amount, starts_at: time.optional(), ends_at: time.optional() }).optional(),
  stock: z.int().nullish().describe('Below zero for back-orders; null if untracked'),
  reserved: z.int().optional().describe('Held by payments in progress. Available is stock less this'),
});

const NEW_PRODUCT = {
  kind: 'plain',
  active: true,
  digital: false,
  backorder: false,
  taxClass: STANDARD_CLASS,
} as const;

export const productRoutes: AdminRoute[] = [
  route({
    method: 'put',
    path: '/products/:id',
    summary: 'Create a product, or change the given fields of one. A sale price ends.',
    input: productBody,
    output: productView,
    async handle({ database }, { id, input: { tax_class, weight_grams, image_url, ...rest } }) {
      if (id.length > MAX_PRODUCT_ID_LENGTH) {
        throw new HttpError(400, 'invalid', `An id has at most ${MAX_PRODUCT_ID_LENGTH} characters.`, {
          param: 'id',
        });
      }
      return database.transaction(async (sql) => {
        const before = await findProduct(sql, id);
        if (before?.kind === 'family') {
          throw new HttpError(
            409,
            'is_family',
            'A family has no price or stock of its own. Change its variants.',
          );
        }
        const base = before ?? { ...NEW_PRODUCT, id, weightGrams: undefined, imageUrl: undefined };
        const product: Sellable = {
          ...base,
          ...rest,
          sale: undefined,
          taxClass: tax_class ?? base.taxClass,
          weightGrams: weight_grams ?? base.weightGrams,
          imageUrl: image_url ?? base.imageUrl,
        };
        await saveProduct(sql, product);
        return viewOf({ ...product, reserved: before?.reserved ?? 0 });
      });
    },
  }),
  route({
    method: 'get',
    path: '/products/:id',
    summary: 'Read a product. A family comes with its variants.',
    input: noInput,
    output: productView.extend({ variants: z.array(productView).optional() }),
    async handle({ database }, { id }) {
      const product = found(await findProduct(database.read, id), 'product');
      if (product.kind !== 'family') return viewOf(product);
      return { ...viewOf(product), variants: (await findVariants(database.read, id)).map(viewOf) };
    },
  }),
  route({
    method: 'get',
    path: '/products',
    summary: 'List plain products, families and variants, by id.',
    input: pageQuery.extend({
      q: z
        .string()
        .trim()
        .optional()
        .describe('An id, or words to search the products on sale for. One page'),
    }),
    output: page(productView),
    async handle({ database, search }, { input: { q, cursor, limit } }) {
      if (!q) return pageOf((await listProducts(database.read, cursor, limit)).map(viewOf), limit);
      const named = await findProduct(database.read, q);
      const { hits } = await search.find({ query: q, limit });
      const products = [...(named ? [named] : []), ...hits.flatMap((hit) => [hit.product, ...hit.variants])];
      const distinct = new Map(products.map((product) => [product.id, product]));
      return pageOf([...distinct.values()].slice(0, limit).map(viewOf), Infinity);
    },
  }),
];

function viewOf(product: StoredProduct): z.output<typeof productView> {
  const { id, kind, title, description, active, paused = false, url, imageUrl } = product;
  const listing = {
    id,
    kind,
    title,
    description,
    active,
    paused,
    url,
    image_url: imageUrl,
    tags: product.tags,
  };
  if (product.kind === 'family') return { ...listing, options: product.options };
  const { sku, price, sale, cost, stock, reserved, backorder, digital } = product;
  return {
    ...listing,
    family_id: product.familyId,
    option_values: product.optionValues,
    sku,
    price,
    sale: sale && { price: sale.price, starts_at: timeOf(sale.startsAt), ends_at: timeOf(sale.endsAt) },
    cost,
    stock,
    reserved,
    backorder,
    digital,
    tax_class: product.taxClass,
    weight_grams: product.weightGrams,
  };
}
