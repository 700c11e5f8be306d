import { ToolRefusal } from '../agents/tools/tool.ts';
import { estimate } from '../carts/estimate.ts';
import { findProduct, findProducts, findVariants } from '../catalog/product-store.ts';
import { availableUnits } from '../catalog/product.ts';
import { findListings } from '../catalog/search/listings.ts';
import { toDecimal } from '../money/currency.ts';
import { findOrder } from '../orders/order-store.ts';
import { placeProblems } from '../pricing/address-check.ts';
import type { Services } from '../services.ts';
import { consulting } from '../systems/consult.ts';
import { amountIn } from './amounts.ts';
import {
  type CartWrite,
  customerOf,
  MissingStep,
  type ProductQuery,
  type ShopperSession,
  type StorefrontBackend,
  Unavailable,
} from './backend.ts';
import { listCustomerOrders } from './customer-store.ts';
import { searchPolicies } from './policies.ts';
import type * as Records from './records.ts';
import { SessionCarts } from './session-carts.ts';
import { cartView, fulfillmentView, inOptionOrder, listingView, orderView, variantRow } from './views.ts';

const ORDERS_FOR_PREFERENCES = 5;

export type StorefrontServices = Pick<
  Services,
  'shop' | 'secret' | 'database' | 'links' | 'systems' | 'search' | 'recommender' | 'suggestionTracking'
>;

/** The storefront on Evertill's own catalog, carts and orders. */
export class OwnStorefront implements StorefrontBackend {
  private readonly carts: SessionCarts;
  private readonly currency: string;

  constructor(private readonly services: StorefrontServices) {
    this.carts = new SessionCarts(services);
    this.currency = services.shop.currency;
  }

  async searchProducts(_session: ShopperSession, question: ProductQuery): Promise<Records.SearchPage> {
    const { query, category, options, min_price, max_price, in_stock, limit, offset } = question;
    const { hits, total, nextOffset, isPartial } = await this.services.search.find({
      query,
      categories: category ? [category] : undefined,
      options,
      minPrice: min_price ? amountIn(min_price, this.currency) : undefined,
      maxPrice: max_price ? amountIn(max_price, this.currency) : undefined,
      inStock: in_stock,
      limit,
      offset,
    });
    return {
      products: hits.map((hit) => listingView(hit, this.currency)),
      total,
      next_offset: nextOffset,
      note: isPartial && hits.length > 0 ? 'Nothing matches every word. These are the nearest.' : undefined,
    };
  }

  async getProductDetails(_session: ShopperSession, id: string): Promise<Records.ProductDetails | undefined> {
    const { read } = this.services.database;
    const asked = await findProduct(read, id);
    const familyId = asked?.kind === 'variant' ? asked.familyId : undefined;
    const [listing] = await findListings(read, [familyId ?? id], Date.now());
    if (!listing || !asked?.active) return undefined;

    const { product, variants } = listing;
    const view = listingView(listing, this.currency);
    if (product.kind !== 'family') return view;
    if (asked.kind === 'family') {
      const rows = inOptionOrder(product, variants).map((each) => variantRow(product, each, this.currency));
      return { ...view, variants: rows };
    }
    return {
      ...view,
      ...variantRow(product, asked, this.currency),
      title: asked.title,
      description: asked.description ?? product.description,
      image_url: asked.imageUrl ?? product.imageUrl,
      options: undefined,
      variant_of: product.id,
    };
  }

  async getCart(session: ShopperSession): Promise<Records.CartRecord> {
    return cartView(await this.carts.current(session), this.currency);
  }

  addToCart(session: ShopperSession, write: CartWrite): Promise<Records.CartRecord> {
    return this.setQuantity(session, write, (present) => present + write.quantity);
  }

  updateCartItem(session: ShopperSession, write: CartWrite): Promise<Records.CartRecord> {
    return this.setQuantity(session, write, (present) => {
      if (present === 0) throw new MissingStep(`The cart has no ${write.productId}.`, 'add_to_cart');
      return write.quantity;
    });
  }

  async removeFromCart(session: ShopperSession, productId: string): Promise<Records.CartRecord> {
    const cart = await this.carts.change(session, (items) =>
      items.filter((item) => item.productId !== productId),
    );
    return cartView(cart, this.currency);
  }

  async getPreferences(session: ShopperSession): Promise<Records.Preferences> {
    const { read } = this.services.database;
    const orders = await listCustomerOrders(read, customerOf(session), ORDERS_FOR_PREFERENCES);
    const ids = orders
      .toReversed()
      .flatMap(({ checkout }) => checkout.quote.lines.map((line) => line.productId));
    const products = await findProducts(read, ids);
    const chosen = ids.flatMap((id) => {
      const product = products.get(id);
      return product?.kind === 'variant' ? Object.entries(product.optionValues ?? {}) : [];
    });
    const latest = orders[0]?.checkout;
    const { country, region } = latest?.request.address ?? {};
    return {
      option_values: Object.fromEntries(chosen),
      destination: country ? { country, region } : undefined,
      fulfillment_option: latest?.quote.selectedOptionId,
    };
  }

  async getOrders(session: ShopperSession, limit: number): Promise<Records.OrderRecord[]> {
    return (await listCustomerOrders(this.services.database.read, customerOf(session), limit)).map(orderView);
  }

  async getOrder(session: ShopperSession, orderId: string): Promise<Records.OrderRecord | undefined> {
    const customerId = customerOf(session);
    const order = await findOrder(this.services.database.read, orderId);
    return order?.checkout.origin.customerId === customerId ? orderView(order) : undefined;
  }

  searchPolicies(_session: ShopperSession, query: string): Promise<Records.Policy[]> {
    return Promise.resolve(searchPolicies(this.services.shop, query));
  }

  async getFulfillmentOptions(
    session: ShopperSession,
    { country, region, postal_code: postalCode }: Records.Destination,
  ): Promise<Records.FulfillmentOptionRecord[]> {
    const { shop, database } = this.services;
    const cart = await this.carts.current(session);
    if (!cart) throw new MissingStep('The cart is empty.', 'add_to_cart');
    const address = { country, region, postalCode };
    const areas = [...shop.shipping.notServed, ...shop.shipping.options.flatMap(({ to }) => to ?? [])];
    const [problem] = placeProblems('address', address, areas);
    if (problem) throw new ToolRefusal(problem.text);
    const priced = await consulting(this.services, cart.id, (gathered) =>
      estimate({ sql: database.read, gathered }, shop, cart, { ...cart.request, address }),
    );
    if (priced.kind === 'refused') throw new ToolRefusal(priced.refusal.text);
    return priced.quote.options.map((option) => fulfillmentView(option, this.currency));
  }

  async getRecommendations(session: ShopperSession, productIds: string[]): Promise<Records.Recommendation[]> {
    const { recommender, suggestionTracking } = this.services;
    await recommender.ready();
    const suggestions = await recommender.recommend({ productIds, customerId: session.customerId });
    suggestionTracking.shown({ id: session.id, caller: session.caller }, suggestions);
    return suggestions.map(({ productId, familyId, title, imageUrl, url, price, reason }) => ({
      product_id: productId,
      variant_of: familyId,
      title,
      image_url: imageUrl,
      url,
      price: toDecimal(price, this.currency),
      reason,
    }));
  }

  private async setQuantity(
    session: ShopperSession,
    { productId, key }: CartWrite,
    quantityAfter: (present: number) => number,
  ): Promise<Records.CartRecord> {
    const { read } = this.services.database;
    const product = await findProduct(read, productId);
    if (!product) throw new ToolRefusal(`There is no product ${productId}.`);
    if (product.kind === 'family')
      throw new MissingStep(
        `${productId} is a family, and the cart takes a variant's id.`,
        'get_product_details',
      );
    const siblings = product.familyId ? await findVariants(read, product.familyId) : [];

    const cart = await this.carts.change(
      session,
      (items) => {
        const line = items.find((item) => item.productId === productId);
        const quantity = quantityAfter(line?.quantity ?? 0);
        if (quantity > availableUnits(product)) {
          const others = siblings.filter((each) => each.id !== productId && availableUnits(each) >= quantity);
          throw new Unavailable(
            productId,
            others.map(({ id }) => id),
          );
        }
        const next = { productId, quantity };
        return line ? items.map((item) => (item === line ? next : item)) : [...items, next];
      },
      key,
    );
    return cartView(cart, this.currency);
  }
}
