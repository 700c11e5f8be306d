import { ToolRefusal } from '../agents/tools/tool.ts';
import type {
  AppEvent,
  CartRecord,
  Destination,
  FulfillmentOptionRecord,
  OrderRecord,
  Policy,
  Preferences,
  ProductDetails,
  Recommendation,
  SearchPage,
} from './records.ts';

/** Who is shopping. It is bound when the session starts, and no argument of a tool can change it. */
export interface ShopperSession {
  id: string;
  /** The agent whose key opened the session. */
  caller: string;
  /** How the session reaches the shop, for reports. */
  channel: 'mcp' | 'assistant';
  /** From the shop's signed token. A guest has none. */
  customerId?: string;
}

export interface ProductQuery {
  query: string;
  category?: string;
  options?: Record<string, string>;
  min_price?: string;
  max_price?: string;
  in_stock?: boolean;
  limit: number;
  offset: number;
}

export interface CartWrite {
  productId: string;
  quantity: number;
  /** The same when a crash repeats the call. A write with a key seen before must change nothing more. */
  key?: string;
}

/** Where to pay. A marketplace returns one for each seller. */
export interface Handoff {
  url: string;
  seller?: string;
}

/**
 * A shop's systems, as the shopping tools read them. The tools add what holds for every shop: the fence, the
 * cart's limits, the split of large families and the check on links. Throw a `ToolRefusal` for what the buyer
 * can mend, and write nothing first. Any other error is logged, and its words reach no model.
 */
export interface StorefrontBackend {
  /** Plain products and families. */
  searchProducts(session: ShopperSession, query: ProductQuery): Promise<SearchPage>;
  /** A family comes with every variant that exists, however many. A variant's id works too. */
  getProductDetails(session: ShopperSession, productId: string): Promise<ProductDetails | undefined>;

  getCart(session: ShopperSession): Promise<CartRecord>;
  /** Adds to what the cart has. Refuses a family, and throws `Unavailable` for what cannot be bought now. */
  addToCart(session: ShopperSession, write: CartWrite): Promise<CartRecord>;
  /** Sets the quantity of a line that the cart has. */
  updateCartItem(session: ShopperSession, write: CartWrite): Promise<CartRecord>;
  removeFromCart(session: ShopperSession, productId: string): Promise<CartRecord>;

  /** These three throw `SignInRequired` for a guest. Another customer's order is undefined. */
  getPreferences(session: ShopperSession): Promise<Preferences>;
  getOrders(session: ShopperSession, limit: number): Promise<OrderRecord[]>;
  getOrder(session: ShopperSession, orderId: string): Promise<OrderRecord | undefined>;

  searchPolicies(session: ShopperSession, query: string): Promise<Policy[]>;
  /** For the session's cart, which is not empty. */
  getFulfillmentOptions(session: ShopperSession, to: Destination): Promise<FulfillmentOptionRecord[]>;

  /** Without it, the cart's lines are paid for on Evertill's own page, so Evertill's catalog must have their ids. */
  checkoutHandoff?(session: ShopperSession): Promise<Handoff[]>;
  /** What goes with these products. */
  getRecommendations?(session: ShopperSession, productIds: string[]): Promise<Recommendation[]>;
  /** All that has happened to this session elsewhere, such as a finished payment. */
  getEvents?(session: ShopperSession): Promise<AppEvent[]>;
  /** Facts about the account that the assistant may know from the first turn. Never a credential. */
  getAccountContext?(session: ShopperSession): Promise<Record<string, string>>;
  /** Terms that must be shown with a product, word for word. */
  getDisclosure?(session: ShopperSession, productId: string): Promise<string | undefined>;
}

export const STOREFRONT_METHODS = [
  'searchProducts',
  'getProductDetails',
  'getCart',
  'addToCart',
  'updateCartItem',
  'removeFromCart',
  'getPreferences',
  'getOrders',
  'getOrder',
  'searchPolicies',
  'getFulfillmentOptions',
] as const;

export class SignInRequired extends ToolRefusal {
  constructor() {
    super('This needs an account, and the buyer is a guest. Ask the buyer to sign in.');
  }
}

/** A call came before the step that it depends on. */
export class MissingStep extends ToolRefusal {
  constructor(why: string, step: string) {
    super(`${why} Call ${step} first.`);
  }
}

/** It exists and cannot be bought now. The message holds ids only, since a refusal is the tool speaking. */
export class Unavailable extends ToolRefusal {
  constructor(productId: string, siblingsInStock: readonly string[]) {
    const others = siblingsInStock.length > 0 ? ` In stock: ${siblingsInStock.slice(0, 20).join(', ')}.` : '';
    super(`${productId} is not in stock in that quantity.${others}`);
  }
}

/** The shop does not sell or do this at all. */
export class NotOffered extends ToolRefusal {
  constructor(what: string) {
    super(`This shop does not offer ${what}.`);
  }
}

export function customerOf({ customerId }: ShopperSession): string {
  if (customerId === undefined) throw new SignInRequired();
  return customerId;
}
