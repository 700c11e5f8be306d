import { z } from 'zod';
import { type Tool, type ToolContext, ToolRefusal } from '../agents/tools/tool.ts';
import { amountArgument } from './amounts.ts';
import {
  type Handoff,
  MissingStep,
  NotOffered,
  type ShopperSession,
  type StorefrontBackend,
} from './backend.ts';
import { fittedDetails, fittedDetailsSchema } from './details.ts';
import * as records from './records.ts';
import { inBrief, productIdArgument as productId } from './tool-parts.ts';

export const MAX_UNITS_PER_ITEM = 24;
export const MAX_CART_LINES = 100;
export const SHOPPING_SCOPE = 'shopping';

export interface ShoppingContext extends ToolContext {
  session: ShopperSession;
  /** Shows links to the buyer. They are not in the tool's output, so they never pass through a model. */
  handOff(handoffs: Handoff[]): void;
}

export type ShoppingTool = Tool<unknown, unknown, ShoppingContext>;

/** Every answer names the currency of its amounts. A tool reads unless it says otherwise. */
export function shoppingTool<Input, Shape extends z.ZodRawShape>(tool: {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  output: Shape;
  effect?: Tool['effect'];
  run(
    input: Input,
    backend: StorefrontBackend,
    context: ShoppingContext,
  ): Promise<z.output<z.ZodObject<Shape>>>;
}): ShoppingTool {
  return {
    effect: 'read',
    ...tool,
    scope: SHOPPING_SCOPE,
    output: z.object({ currency: z.string(), ...tool.output }),
    async run(input, context) {
      const { shop, storefront } = context.services;
      return { currency: shop.currency, ...(await tool.run(input as Input, storefront.backend, context)) };
    },
  };
}

const quantity = z.int().min(1).max(MAX_UNITS_PER_ITEM);
const word = z.string().max(200);
const noInput = z.strictObject({});
const cartOutput = { cart: records.cartSchema };

const searchProducts = shoppingTool({
  name: 'search_products',
  description:
    'Search the catalog. A result with `options` is a family, priced from its cheapest variant in stock: get its details to choose a variant.',
  input: z.strictObject({
    query: z.string().max(500).default('').describe('Words, a SKU or a barcode. Empty to browse'),
    category: word.optional(),
    options: z
      .record(word, word)
      .optional()
      .describe('Option values that a variant must have, such as {"size": "M"}'),
    min_price: amountArgument.optional(),
    max_price: amountArgument.optional(),
    in_stock: z.boolean().optional().describe('True leaves out what cannot be bought now'),
    limit: z.int().min(1).max(12).default(6),
    offset: z.int().min(0).default(0).describe('The `next_offset` of the page before'),
  }),
  output: records.searchPageSchema.shape,
  async run(query, backend, context) {
    const page = await backend.searchProducts(context.session, query);
    await show(context, page.products);
    return { ...page, products: page.products.map(inBrief) };
  },
});

const getProductDetails = shoppingTool({
  name: 'get_product_details',
  description:
    'Describe a product. A family lists its `variants`, and a combination that is not listed is not sold. A very large family lists `parts`: get the details of one to see its variants.',
  input: z.strictObject({ product_id: productId }),
  output: { product: fittedDetailsSchema },
  async run({ product_id }, backend, context) {
    const product = await fittedDetails(backend, context.session, await spelled(context, product_id));
    if (!product)
      throw new MissingStep(`No product with the id ${product_id} is on sale.`, 'search_products');
    await show(context, [product, ...(product.variants ?? []), ...(product.parts ?? [])]);
    return { product };
  },
});

const getRecommendations = shoppingTool({
  name: 'get_recommendations',
  description: 'Suggest up to three products in stock that go with the cart, or with the given products.',
  input: z.strictObject({ product_ids: z.array(productId).max(MAX_CART_LINES).optional() }),
  output: { recommendations: z.array(records.recommendationSchema) },
  async run({ product_ids }, backend, context) {
    if (!backend.getRecommendations) throw new NotOffered('recommendations');
    const ids = product_ids ?? (await backend.getCart(context.session)).lines.map((line) => line.product_id);
    const recommendations = await backend.getRecommendations(context.session, ids);
    await show(context, recommendations);
    return { recommendations };
  },
});

const getCart = shoppingTool({
  name: 'get_cart',
  description: "Show the buyer's cart at today's prices, before shipping and tax.",
  input: noInput,
  output: cartOutput,
  run: async (_input, backend, { session }) => ({ cart: await backend.getCart(session) }),
});

const addToCart = shoppingTool({
  name: 'add_to_cart',
  description:
    'Add a plain product or a variant to the cart. Its id must come from a search, details or recommendations in this session.',
  input: z.strictObject({ product_id: productId, quantity: quantity.default(1) }),
  output: cartOutput,
  effect: 'write',
  async run({ product_id, quantity }, backend, { services, session, callId }) {
    const id = await services.storefront.shownAs(session, product_id);
    if (!id)
      throw new MissingStep(
        `${product_id} has not been shown in this session.`,
        'search_products or get_product_details',
      );
    const { lines } = await backend.getCart(session);
    const line = lines.find((each) => each.product_id === id);
    if ((line?.quantity ?? 0) + quantity > MAX_UNITS_PER_ITEM)
      throw new ToolRefusal(
        `A cart takes at most ${MAX_UNITS_PER_ITEM} of one item, and has ${line?.quantity}.`,
      );
    if (!line && lines.length >= MAX_CART_LINES)
      throw new ToolRefusal(`A cart takes at most ${MAX_CART_LINES} lines.`);
    return { cart: await backend.addToCart(session, { productId: id, quantity, key: callId }) };
  },
});

const updateCartItem = shoppingTool({
  name: 'update_cart_item',
  description: 'Set the quantity of something in the cart.',
  input: z.strictObject({ product_id: productId, quantity }),
  output: cartOutput,
  effect: 'idempotent_write',
  async run({ product_id, quantity }, backend, context) {
    const write = { productId: await spelled(context, product_id), quantity, key: context.callId };
    return { cart: await backend.updateCartItem(context.session, write) };
  },
});

const removeFromCart = shoppingTool({
  name: 'remove_from_cart',
  description: 'Take something out of the cart.',
  input: z.strictObject({ product_id: productId }),
  output: cartOutput,
  effect: 'idempotent_write',
  run: async ({ product_id }, backend, context) => ({
    cart: await backend.removeFromCart(context.session, await spelled(context, product_id)),
  }),
});

const getFulfillmentOptions = shoppingTool({
  name: 'get_fulfillment_options',
  description:
    'List the ways to deliver the cart to a place, with prices and dates. The buyer chooses one at checkout.',
  input: z.strictObject(records.destinationSchema.shape),
  output: { options: z.array(records.fulfillmentOptionSchema) },
  async run(destination, backend, { session }) {
    await filledCart(backend, session);
    return { options: await backend.getFulfillmentOptions(session, destination) };
  },
});

const searchPolicies = shoppingTool({
  name: 'search_policies',
  description: "Look up the shop's policies, such as shipping and returns.",
  input: z.strictObject({ query: z.string().max(500) }),
  output: { policies: z.array(records.policySchema) },
  run: async ({ query }, backend, { session }) => ({
    policies: await backend.searchPolicies(session, query),
  }),
});

const getPreferences = shoppingTool({
  name: 'get_preferences',
  description: 'Show what the signed-in buyer chose before, such as a size or a way of delivery.',
  input: noInput,
  output: { preferences: records.preferencesSchema },
  run: async (_input, backend, { session }) => ({ preferences: await backend.getPreferences(session) }),
});

const getOrders = shoppingTool({
  name: 'get_orders',
  description: "List the signed-in buyer's orders, newest first.",
  input: z.strictObject({ limit: z.int().min(1).max(20).default(5) }),
  output: { orders: z.array(records.orderSchema) },
  run: async ({ limit }, backend, { session }) => ({ orders: await backend.getOrders(session, limit) }),
});

const getOrder = shoppingTool({
  name: 'get_order',
  description: "Show one of the signed-in buyer's orders, with its shipments.",
  input: z.strictObject({ order_id: word.min(1) }),
  output: { order: records.orderSchema },
  async run({ order_id }, backend, { session }) {
    const order = await backend.getOrder(session, order_id);
    if (!order) throw new ToolRefusal('The buyer has no such order.');
    return { order };
  },
});

const checkout = shoppingTool({
  name: 'checkout',
  description:
    'Hand the cart over for payment. The buyer is shown a link and pays there: this takes no payment and places no order. Never write a link yourself.',
  input: noInput,
  output: { ...cartOutput, next: z.string() },
  effect: 'idempotent_write',
  async run(_input, backend, context) {
    const cart = await cartToCheckOut(backend, context.session);
    context.handOff(await context.services.storefront.handoffs(context.session, cart));
    return {
      cart,
      next: 'The buyer has been given a link to pay. Nothing is ordered until an event says so.',
    };
  },
});

export const shoppingTools: readonly ShoppingTool[] = [
  searchProducts,
  getProductDetails,
  getRecommendations,
  getCart,
  addToCart,
  updateCartItem,
  removeFromCart,
  getFulfillmentOptions,
  searchPolicies,
  getPreferences,
  getOrders,
  getOrder,
  checkout,
];

function show({ services, session }: ShoppingContext, products: { product_id: string }[]): Promise<void> {
  return services.storefront.noteShown(
    session,
    products.map((product) => product.product_id),
  );
}

async function spelled({ services, session }: ShoppingContext, id: string): Promise<string> {
  return (await services.storefront.shownAs(session, id)) ?? id;
}

async function filledCart(backend: StorefrontBackend, session: ShopperSession): Promise<records.CartRecord> {
  const cart = await backend.getCart(session);
  if (cart.lines.length === 0) throw new MissingStep('The cart is empty.', 'add_to_cart');
  return cart;
}

export async function cartToCheckOut(
  backend: StorefrontBackend,
  session: ShopperSession,
): Promise<records.CartRecord> {
  const cart = await filledCart(backend, session);
  if (cart.problems.length > 0)
    throw new MissingStep(
      'The cart has problems, which get_cart lists.',
      'update_cart_item or remove_from_cart',
    );
  return cart;
}
