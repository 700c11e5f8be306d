import { z } from 'zod';
import { availableUnits, priceAt } from '../catalog/product.ts';
import { defineAgent } from './agent.ts';
import { defineTool } from './tools/tool.ts';

const found = z.object({
  currency: z.string(),
  products: z.array(
    z.object({ id: z.string(), title: z.string(), lowestPrice: z.int(), inStock: z.boolean() }),
  ),
});

type Found = z.output<typeof found>;

export const searchCatalog = defineTool({
  name: 'search_catalog',
  description: 'Finds up to ten products on sale by words. Prices are in minor units.',
  scope: 'catalog:read',
  effect: 'read',
  input: z.object({ query: z.string().max(2000) }),
  output: found,
  async run({ query }, { services: { search, shop } }) {
    const { hits } = await search.find({ query });
    const products = hits.map(({ product: { id, title }, matching }) => ({
      id,
      title,
      lowestPrice: Math.min(...matching.map((variant) => priceAt(variant, Date.now()))),
      inStock: matching.some((variant) => availableUnits(variant) > 0),
    }));
    return { currency: shop.currency, products };
  },
});

/** Answers an operator's question about the catalog. Without a model it lists the best matches. */
export const researchAgent = defineAgent({
  name: 'research',
  input: z.strictObject({}),
  scopes: ['catalog:read'],
  perceive: (_input, use, objective = '') => use(searchCatalog, { query: objective }),
  topicOf: () => 'catalog',
  policy: ({ products }) => ({
    summary: products.length > 0 ? 'These products match the objective best.' : 'No product matches.',
    productIds: products.map(({ id }) => id),
  }),

  instructions:
    "You answer a shop operator's objective from the shop's catalog. The facts hold a first search. Search again as needed, and name only products that a search returned.",
  tools: [searchCatalog],
  answer: z.object({ summary: z.string().min(1).max(2000), productIds: z.array(z.string()).max(25) }),
  objectionTo({ productIds }, facts, observed) {
    const seen = [facts, ...(observed as Found[])].flatMap(({ products }) => products.map(({ id }) => id));
    return productIds.every((id) => seen.includes(id))
      ? undefined
      : 'It names a product that no search returned.';
  },
});
