import { type Advised, priceWithAdvice } from '../src/agents/checkout-advice.ts';
import type { Checkout } from '../src/checkout/checkout.ts';
import type { QuoteQuestion } from '../src/checkout/quoting.ts';
import { closeCheckout, releaseStock, reserveStock } from '../src/checkout/steps.ts';
import type { Amount } from '../src/money/arithmetic.ts';
import { type Placement, placeOrder } from '../src/orders/place-order.ts';
import type { Services } from '../src/services.ts';

/** Short, idempotent database work, which the workflow runs as local activities. */
export interface CheckoutActivities {
  priceCheckout: (question: QuoteQuestion) => Promise<Advised>;
  reserveStock: (question: QuoteQuestion, totalSeen: Amount) => ReturnType<typeof reserveStock>;
  releaseStock: (checkoutId: string) => Promise<void>;
  placeOrder: (paid: Checkout, paymentId: string) => Promise<Placement>;
  closeCheckout: (checkout: Checkout) => Promise<Checkout>;
}

export function checkoutActivities(services: Services): CheckoutActivities {
  const { database, shop } = services;
  return {
    priceCheckout: (question) => priceWithAdvice(services, question),
    reserveStock: (question, totalSeen) =>
      database.transaction((sql) => reserveStock(sql, shop, question, totalSeen)),
    releaseStock: (checkoutId) => database.transaction((sql) => releaseStock(sql, checkoutId)),
    placeOrder: (paid, paymentId) =>
      database.transaction((sql) => placeOrder(sql, services, paid, paymentId)),
    closeCheckout: (checkout) => database.transaction((sql) => closeCheckout(sql, checkout)),
  };
}
