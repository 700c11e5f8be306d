import type { Amount } from '../money/arithmetic.ts';
import type { Challenge, DeclineCode } from '../payments/provider.ts';
import type { Quote } from '../pricing/quote.ts';

export const MAX_LINES = 250;
export const MAX_QUANTITY = 100_000;
export const MAX_DISCOUNT_CODES = 20;

/** Any part may be absent: a quote names what it still needs. */
export interface Address {
  name?: string;
  company?: string;
  lineOne?: string;
  lineTwo?: string;
  city?: string;
  region?: string;
  postalCode?: string;
  country?: string;
}

export interface Person {
  firstName?: string;
  lastName?: string;
  fullName?: string;
  email?: string;
  phone?: string;
}

export interface Item {
  productId: string;
  quantity: number;
  /** A quantity such as 2.5, where a protocol permits one. `quantity` is the next whole unit, and cannot be paid for. */
  fractionAsked?: number;
  /** Set by a protocol that lets the caller keep a line's id. */
  lineId?: string;
}

/** What the caller has asked for. It holds no price. */
export interface CheckoutRequest {
  items: Item[];
  buyer?: Person;
  recipient?: Person;
  address?: Address;
  billingAddress?: Address;
  fulfillmentOptionId?: string;
  /** With no option chosen, take the cheapest shipping instead of asking. */
  preselectShipping?: boolean;
  discountCodes?: string[];
  /** What a protocol needs to remember and no rule reads, under names of its choosing. */
  extras?: Record<string, unknown>;
}

/** An absent field stays as it is and `null` clears it. `extras` is merged by name. */
export type CheckoutPatch = { items?: Item[] } & {
  [Field in Exclude<keyof CheckoutRequest, 'items'>]?: CheckoutRequest[Field] | null;
};

/** Who opened a checkout, and in which protocol version its order's webhooks are written. */
export interface Origin {
  /** Only this caller may see the checkout. For a registered agent it is the agent's id. */
  caller: string;
  protocol: string;
  version: string;
  /** A receiver that the caller named itself, used when it has none registered. */
  webhookUrl?: string;
  /** The buyer, when the shop's own sign-in has vouched for one. Never taken from a request's fields. */
  customerId?: string;
}

export type CheckoutStatus =
  'incomplete' | 'ready' | 'paying' | 'challenged' | 'completed' | 'canceled' | 'expired';

export type DeclineCause = DeclineCode | 'challenge_expired';

/** Why the last try to pay did not end in an order. The next change clears it. */
export type Setback =
  { kind: 'declined'; code: DeclineCause } | { kind: 'total_changed'; previousTotal: Amount };

/** A product to offer beside the cart. */
export interface Suggested {
  productId: string;
  familyId?: string;
  title: string;
  price: Amount;
  reason: string;
}

export interface Checkout {
  id: string;
  origin: Origin;
  status: CheckoutStatus;
  request: CheckoutRequest;
  quote: Quote;
  suggestions?: Suggested[];
  setback?: Setback;
  challenge?: Challenge;
  /** The nonce of the request that set the latest payment going. */
  paidBy?: string;
  order?: { id: string; permalinkUrl: string };
  /** The buyer's own page for this checkout. */
  continueUrl: string;
  /** Epoch milliseconds, like every time inside Evertill. */
  createdAt: number;
  updatedAt: number;
  expiresAt: number;
}

export function isFinished(status: CheckoutStatus): boolean {
  return status === 'completed' || status === 'canceled' || status === 'expired';
}

export function statusBeforePayment(quote: Quote): CheckoutStatus {
  return quote.problems.length === 0 ? 'ready' : 'incomplete';
}

export function applyPatch(request: CheckoutRequest, patch: CheckoutPatch): CheckoutRequest {
  const extras = patch.extras && merge(request.extras ?? {}, patch.extras);
  return merge(request, { ...patch, extras: extras ?? patch.extras });
}

function merge<Base extends object>(base: Base, changes: object): Base {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  const merged = Object.entries({ ...base, ...Object.fromEntries(given) });
  return Object.fromEntries(merged.filter(([, value]) => value !== null)) as Base;
}

export function emailOf({ buyer, recipient }: CheckoutRequest): string | undefined {
  return buyer?.email ?? recipient?.email;
}

export function nameOf(person: Person | undefined): string | undefined {
  return person?.fullName ?? ([person?.firstName, person?.lastName].filter(Boolean).join(' ') || undefined);
}
