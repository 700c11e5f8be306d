import { type Advised, priceWithAdvice } from '../src/agents/checkout-advice.ts';
import type { Checkout, DeclineCause } from '../src/checkout/checkout.ts';
import { saveListing } from '../src/checkout/listing-store.ts';
import type { QuoteQuestion } from '../src/checkout/quoting.ts';
import { closeCheckout, releaseStock, reserveStock } from '../src/checkout/steps.ts';
import type { Sql } from '../src/db/database.ts';
import type { Amount } from '../src/money/arithmetic.ts';
import { type Placement, placeOrder } from '../src/orders/place-order.ts';
import type { CardFacts } from '../src/payments/provider.ts';
import { addDecline, BLOCKED_BY_RISK } from '../src/reports/decline-store.ts';
import { type Report, takeEvent } from '../src/risk/intake.ts';
import { type Screening, screenPayment } from '../src/risk/screening.ts';
import type { Services } from '../src/services.ts';

export interface FailedPayment {
  checkout: Checkout;
  attempt: number;
  code: DeclineCause;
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
  const { database, shop, risk, secret } = services;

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
        const screening = await screenPayment(sql, services, { checkoutId, number, request, total });
        if (screening?.action === 'BLOCK') await addDecline(sql, `${checkoutId}-${number}`, BLOCKED_BY_RISK);
        return { ...priced, risk: screening };
      }),
    releaseStock: (checkoutId, failure) =>
      reporting(
        async (sql) => {
          await releaseStock(sql, checkoutId);
          if (failure) await noteDecline(sql, secret, failure);
        },
        () => failure && failureReport(failure),
      ),
    placeOrder: (paid, paymentId, card) =>
      database.transaction((sql) => placeOrder(sql, services, paid, paymentId, card)),
    closeCheckout: (checkout) =>
      reporting(async (sql) => {
        const closed = await closeCheckout(sql, checkout);
        await saveListing(sql, secret, closed);
        return closed;
      }, abandonmentReport),
  };
}

/** No request may be waiting to see it, as when a challenge runs out. */
async function noteDecline(
  sql: Sql,
  secret: string,
  { checkout, attempt, code }: FailedPayment,
): Promise<void> {
  await addDecline(sql, `${checkout.id}-${attempt}`, code);
  await saveListing(sql, secret, {
    ...checkout,
    setback: { kind: 'declined', code },
    updatedAt: checkout.updatedAt + 1,
  });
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
