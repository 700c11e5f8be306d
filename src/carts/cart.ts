import type { CheckoutRequest, Origin } from '../checkout/checkout.ts';
import type { Quote } from '../pricing/quote.ts';

/** What a buyer is thinking of buying. It reserves nothing and holds no price. */
export interface StoredCart {
  id: string;
  origin: Origin;
  request: CheckoutRequest;
  createdAt: number;
  updatedAt: number;
  /** Every replacement moves it on. */
  expiresAt: number;
  /** Rises by one with every replacement. */
  revision: number;
  /** The last try to open a checkout from this cart. A refused one has no checkout. */
  handover?: Handover;
}

export interface Handover {
  round: number;
  checkoutId?: string;
  /** The cart's revision that the checkout was given. */
  revision: number;
}

export interface Cart extends StoredCart {
  /** An estimate at today's prices. Its problems are about the goods alone. */
  quote: Quote;
  /** The buyer's own page for this cart, which leads on to a checkout. */
  continueUrl: string;
}

export interface CartRef {
  id: string;
  caller: string;
}
