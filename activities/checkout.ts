import { type Advised, priceWithAdvice } from '../src/agents/checkout-advice.ts';
import type { Checkout } from '../src/checkout/checkout.ts';
import type { QuoteQuestion } from '../src/checkout/quoting.ts';
import { closeCheckout, releaseStock, reserveStock } from '../src/checkout/steps.ts';
import type { Sql } from '../src/db/database.ts';
import type { Amount } from '../src/money/arithmetic.ts';
import { type Placement, placeOrder } from '../src/orders/place-order.ts';
import type { CardFacts } from '../src/payments/provider.ts';
import { type Report, takeEvent } from '../src/risk/intake.ts';
import { type Screening, screenPayment } from '../src/risk/screening.ts';
import type { Services } from '../src/services.ts';

export interface FailedPayment {
  checkout: Checkout;
  attempt: number;
  code: string;
  card?: CardFacts;
}

type Reservation = Awaited<ReturnType<typeof reserveStock>> & { risk?: Screening };

/** Short, idempotent database work, which the workflow runs as local activities. */
export interface CheckoutActivities {
  priceCheckout: (question: QuoteQuestion) => Promise<Advised>;
  reserveStock: (question: QuoteQuestion, totalSeen: Amount, attempt: number) => Promise<Reservation>;
  releaseStock: (checkoutId: string, failure?: FailedPayment) => Promise<void>;
  placeOrder: (paid: Checkout, paymentId: string, card?: CardFacts) => Promise<Placement>;
  closeCheckout: (checkout: Checkout) => Promise<Checkout>;
}

export function checkoutActivities(services: Services): CheckoutActivities {
  const { database, shop, risk } = services;

  /** Commits the work together with the event that it gives rise to, if there is one. */
  async function reporting<Result>(
    work: (sql: Sql) => Promise<Result>,
    reportOf: (result: Result) => Report | undefined,
  ): Promise<Result> {
    const { result, intake } = await database.transaction(async (sql) => {
      const result = await work(sql);
      const report = shop.risk.enabled ? reportOf(result) : undefined;
      return { result, intake: report && (await takeEvent(sql, services, report)) };
    });
    await risk.startHandling(intake?.job);
    return result;
  }

  return {
    priceCheckout: (question) => priceWithAdvice(services, question),
    reserveStock: (question, total, number) =>
      database.transaction(async (sql) => {
        const priced = await reserveStock(sql, shop, question, total);
        if (priced.kind !== 'reserved') return priced;
        const { checkoutId, request } = question;
        return {
          ...priced,
          risk: await screenPayment(sql, services, { checkoutId, number, request, total }),
        };
      }),
    releaseStock: (checkoutId, failure) =>
      reporting(
        (sql) => releaseStock(sql, checkoutId),
        () => failure && failureReport(failure),
      ),
    placeOrder: (paid, paymentId, card) =>
      database.transaction((sql) => placeOrder(sql, services, paid, paymentId, card)),
    closeCheckout: (checkout) => reporting((sql) => closeCheckout(sql, checkout), abandonmentReport),
  };
}

function failureReport({ checkout, attempt, code, card }: FailedPayment): Report {
  return {
    type: 'payment_failed',
    source: 'checkout',
    key: `${checkout.id}-${attempt}`,
    cause: code,
    checkout,
    card,
  };
}

function abandonmentReport(checkout: Checkout): Report | undefined {
  return checkout.status === 'expired'
    ? { type: 'cart_abandonment', source: 'checkout', key: checkout.id, checkout }
    : undefined;
}
