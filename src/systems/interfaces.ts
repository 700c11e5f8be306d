import type { Address, Person } from '../checkout/checkout.ts';
import type { Amount } from '../money/arithmetic.ts';
import type { Destination } from '../pricing/places.ts';

/** An integer in minor units, such as 499, or a decimal string in major units, such as "4.99". */
export type AnsweredAmount = Amount | string;

export interface SystemCall {
  /** The same whenever the same thing is asked again. */
  idempotencyKey: string;
  /** Aborted at the deadline, after which an answer no longer counts. */
  signal: AbortSignal;
  /** The rules in shop.yaml, for a module that decides only some cases itself. */
  builtIn: BuiltInSystems;
}

/** One of the shop's own systems. To say that it cannot answer, it throws. */
export type System<Question, Answer> = (question: Question, call: SystemCall) => Answer | Promise<Answer>;

export type PriceAndStock = System<StockQuestion, StockAnswer>;
export type ShippingQuotes = System<ShippingQuestion, ShippingAnswer>;
export type TaxQuotes = System<TaxQuestion, TaxAnswer>;
export type OrderHandOver = System<OrderQuestion, OrderAnswer>;

export interface BuiltInSystems {
  shipping(question: ShippingQuestion): ShippingAnswer<Amount>;
  tax(question: TaxQuestion): TaxAnswer<Amount>;
}

export interface ProductRef {
  productId: string;
  sku?: string;
}

export interface StockQuestion {
  currency: string;
  items: ProductRef[];
}

export interface StockAnswer<Money = AnsweredAmount> {
  /** One for each item that was asked about. */
  items: {
    productId: string;
    /** What one unit sells for now. Without it, the catalog's price stands. */
    price?: Money;
    /** Units left to sell, after every order that the shop has accepted. */
    stock: number | 'untracked';
  }[];
}

export interface ShippingQuestion {
  currency: string;
  /** Absent until the buyer gives an address. Pickup can be offered without one. */
  destination?: Destination;
  /** The physical lines. */
  items: (ProductRef & { quantity: number })[];
  /** What they cost, after discounts. */
  value: Amount;
  weightGrams: number;
}

export interface ShippingOffer<Money = AnsweredAmount> {
  id: string;
  /** `shipping` unless given. */
  type?: 'shipping' | 'pickup' | 'local_delivery';
  title: string;
  description?: string;
  carrier?: string;
  /** Before tax. */
  price: Money;
  /** The fewest and the most days until it arrives. */
  days?: [number, number];
  /** Where to collect. Pickup needs it. */
  location?: Address;
}

export interface ShippingAnswer<Money = AnsweredAmount> {
  /** None means that the goods cannot be sent there. */
  options: ShippingOffer<Money>[];
}

export interface TaxQuestion {
  currency: string;
  /** Whether the amounts already hold their tax. */
  taxIncluded: boolean;
  /** Absent for digital goods when the buyer has given no address. */
  destination?: Destination;
  /** Each amount is for the whole line, after discounts. */
  lines: (ProductRef & { taxClass: string; quantity: number; amount: Amount })[];
  /** What the buyer pays for shipping. */
  shipping: Amount;
}

export type TaxAnswer<Money = AnsweredAmount> =
  /** The tax on each line, in the order asked, and on shipping. */
  | { lines: Money[]; shipping: Money }
  /** The tax cannot be known until the buyer gives or corrects this part of the address. */
  | { needs: 'country' | 'region' | 'postalCode' | 'city' | 'lineOne' };

export interface OrderQuestion {
  /** A `cancel` can name an order whose `place` never arrived, or is still on its way. */
  action: 'place' | 'cancel';
  order: HandedOrder;
}

export interface HandedOrder {
  id: string;
  checkoutId: string;
  currency: string;
  lines: (ProductRef & {
    id: string;
    title: string;
    quantity: number;
    unitPrice: Amount;
    discount: Amount;
    tax: Amount;
    includedTax: Amount;
  })[];
  /** `total` is `subtotal - discount + shipping + tax`. */
  totals: Record<'subtotal' | 'discount' | 'shipping' | 'tax' | 'includedTax' | 'total', Amount>;
  discountCodes: string[];
  shippingOptionId?: string;
  buyer?: Person;
  recipient?: Person;
  address?: Address;
  billingAddress?: Address;
  payment: { provider: string; id: string };
  /** RFC 3339. */
  placedAt: string;
}

export type OrderAnswer = { status: 'accepted' } | { status: 'rejected'; reason: string };
