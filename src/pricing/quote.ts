import type { Address } from '../checkout/checkout.ts';
import type { Amount } from '../money/arithmetic.ts';

/** The shop's answer to a checkout request: what it costs, and what stands in the way of paying. */
export interface Quote {
  currency: string;
  lines: Line[];
  options: FulfillmentOption[];
  /** The option for the physical lines. Digital lines need no choice. */
  selectedOptionId?: string;
  /** Every promotion that this checkout has been shown, which it keeps. */
  offers?: Offer[];
  discounts: AppliedDiscount[];
  rejectedCodes: RejectedCode[];
  totals: Totals;
  problems: Problem[];
  quotedAt: number;
}

export interface Offer {
  productId: string;
  percent: number;
}

export interface Tax {
  /** Added on top of the price. */
  tax: Amount;
  /** Already inside the price, in a shop whose prices include tax. */
  includedTax: Amount;
}

export interface Line extends Tax {
  id: string;
  productId: string;
  sku?: string;
  title: string;
  imageUrl?: string;
  digital: boolean;
  quantity: number;
  unitPrice: Amount;
  /** Unit price times quantity. */
  subtotal: Amount;
  /** What the shop's own promotion takes off `subtotal`, before any code: the protocols' discount on a line. */
  promotion: Amount;
  /** This line's share of `totals.discount`. Tax is worked out after it. */
  discountShare: Amount;
}

/** `total` is `subtotal - promotion - discount + fulfillment + tax`. */
export interface Totals extends Tax {
  subtotal: Amount;
  /** The sum of the lines' promotions: the protocols' `items_discount`. */
  promotion: Amount;
  /** What codes take off the order. */
  discount: Amount;
  fulfillment: Amount;
  total: Amount;
}

export const DIGITAL_OPTION_ID = 'digital';

export interface FulfillmentOption {
  id: string;
  type: 'shipping' | 'pickup' | 'local_delivery' | 'digital';
  title: string;
  description?: string;
  carrier?: string;
  /** Before tax, which `totals.tax` counts once for the selected option. */
  price: Amount;
  earliestAt?: number;
  latestAt?: number;
  /** Where to collect, for pickup. */
  location?: Address;
}

export interface AppliedDiscount {
  /** As the shop spells it. */
  code: string;
  title: string;
  type: 'percent' | 'fixed' | 'free_shipping';
  amount: Amount;
  /** Each line's share, in the order of the lines. All zero for free shipping. */
  shares: Amount[];
}

export interface RejectedCode {
  /** As the caller spelled it, at this index of its list. */
  code: string;
  index: number;
  reason: 'unknown' | 'not_started' | 'expired' | 'minimum_not_met' | 'used_up';
  text: string;
}

/** The part of the request that a problem is about. Each protocol turns it into its own path. */
export type Subject =
  | { field: 'line'; index: number }
  | { field: 'address'; part?: keyof Address }
  | { field: 'billingAddress'; part?: keyof Address }
  | { field: 'items' | 'fulfillmentOption' | 'email' };

export interface Problem {
  code: 'missing' | 'invalid' | 'out_of_stock' | 'not_served';
  subject: Subject;
  text: string;
}

/** A request that cannot be priced at all. It changes nothing. */
export interface Refusal {
  code: 'unknown_item' | 'variant_required' | 'total_too_large' | 'too_many_changes';
  itemIndex?: number;
  text: string;
}

export function selectedOption({ options, selectedOptionId }: Quote): FulfillmentOption | undefined {
  return options.find((option) => option.id === selectedOptionId);
}

/** Whether a payment and a reservation made for one quote also cover another. */
export function isSamePurchase(before: Quote, after: Quote): boolean {
  const essence = ({ totals, lines, discounts }: Quote): string =>
    JSON.stringify([
      totals.total,
      lines.map((line) => [line.productId, line.quantity]),
      discounts.map((d) => d.code),
    ]);
  return after.problems.length === 0 && essence(before) === essence(after);
}
