import { findClosedCheckout } from '../checkout/checkout-store.ts';
import type { Sql } from '../db/database.ts';
import { formatMoney } from '../money/currency.ts';
import { sum } from '../money/arithmetic.ts';
import { findOrder, listOrders } from '../orders/order-store.ts';
import { type Order, refunded } from '../orders/order.ts';
import type { Payment, PaymentProvider } from './provider.ts';
import { findTasks } from './task-store.ts';

const PAGE = 500;
/** Beyond its challenge's own limit, how long a payment of an open checkout may go without an order. */
const GRACE_MS = 120_000;

export interface Difference {
  code:
    | 'charge_without_order'
    | 'stranded_authorization'
    | 'order_without_payment'
    | 'amount_differs'
    | 'status_differs'
    | 'refunds_differ'
    | 'held_but_charged'
    | 'canceled_but_kept';
  paymentId: string;
  checkoutId: string;
  orderId?: string;
  text: string;
}

export interface Reconciliation {
  payments: number;
  orders: number;
  /** Payments that Evertill is working on at this moment, which cannot be judged. */
  inFlight: number;
  differences: Difference[];
}

type Finding = Pick<Difference, 'code' | 'text'> | 'in_flight' | undefined;

/** Compares every payment and every order from `since` on, in both directions. It changes nothing. */
export async function reconcile(
  sql: Sql,
  provider: PaymentProvider,
  { since, challengeMs }: { since: number; challengeMs: number },
): Promise<Reconciliation> {
  const report: Reconciliation = { payments: 0, orders: 0, inFlight: 0, differences: [] };

  async function judge(
    paymentId: string,
    checkoutId: string,
    payment: Payment | undefined,
  ): Promise<Finding> {
    const order = await findOrder(sql, paymentId);
    const finding = order ? compare(order, payment) : payment && withoutOrder(payment);
    if (!finding) return undefined;
    const tasks = await findTasks(sql, checkoutId);
    if (tasks.some((task) => task.paymentId === paymentId && task.status === 'pending')) return 'in_flight';
    const isYoung = payment && Date.now() - payment.createdAt < challengeMs + GRACE_MS;
    const isOpen = finding.code === 'stranded_authorization' && !(await findClosedCheckout(sql, checkoutId));
    return isYoung && isOpen ? 'in_flight' : finding;
  }

  async function check(paymentId: string, checkoutId: string, listed?: Payment): Promise<void> {
    if (listed && !(await judge(paymentId, checkoutId, listed))) return;
    // The shop goes on selling meanwhile, so a difference counts only if a fresh look confirms it.
    const finding = await judge(paymentId, checkoutId, await provider.lookUp(paymentId));
    if (finding === 'in_flight') report.inFlight++;
    else if (finding) {
      report.differences.push({
        ...finding,
        paymentId,
        checkoutId,
        orderId: (await findOrder(sql, paymentId))?.id,
      });
    }
  }

  const listed = new Set<string>();
  for await (const payment of provider.list(since)) {
    listed.add(payment.id);
    report.payments++;
    await check(payment.id, payment.checkoutId, payment);
  }
  for await (const { payment, checkout } of ordersSince(sql, since)) {
    if (payment.provider !== provider.id) continue;
    report.orders++;
    if (!listed.has(payment.id)) await check(payment.id, checkout.id);
  }
  return report;
}

async function* ordersSince(sql: Sql, since: number): AsyncIterable<Order> {
  let page: Order[] = [];
  do {
    page = await listOrders(sql, { after: page.at(-1)?.id, limit: PAGE });
    page = page.filter((order) => order.createdAt >= since);
    yield* page;
  } while (page.length === PAGE);
}

function withoutOrder(payment: Payment): Exclude<Finding, 'in_flight'> {
  const kept = keptOf(payment);
  if (kept > 0) {
    return {
      code: 'charge_without_order',
      text: `${formatMoney(kept, payment.currency)} was charged, with no order.`,
    };
  }
  if (payment.status !== 'authorized' && payment.status !== 'requires_action') return undefined;
  return { code: 'stranded_authorization', text: `The payment is ${payment.status}, with no order.` };
}

function compare(order: Order, payment: Payment | undefined): Exclude<Finding, 'in_flight'> {
  if (!payment) return { code: 'order_without_payment', text: 'The PSP does not know this payment.' };
  const { currency, totals } = order.checkout.quote;
  const here = (amount: number): string => formatMoney(amount, currency);
  const there = (amount: number): string => formatMoney(amount, payment.currency);
  const isCanceled = order.status === 'canceled';
  const charged = payment.captured || payment.amount;
  const refundedThere = sum(payment.refunds, ({ amount }) => amount);
  const statusThere = payment.captured > 0 ? 'captured' : payment.status;

  if (there(charged) !== here(totals.total)) {
    return {
      code: 'amount_differs',
      text: `The order is for ${here(totals.total)}, the payment for ${there(charged)}.`,
    };
  }
  if (!isCanceled && statusThere !== 'captured' && statusThere !== 'authorized') {
    return {
      code: 'order_without_payment',
      text: `The order is ${order.status}, but its payment is ${statusThere}.`,
    };
  }
  if (order.status === 'held' && statusThere === 'captured') {
    return { code: 'held_but_charged', text: 'The order is held for review, but its payment was captured.' };
  }
  if (statusThere !== order.payment.status) {
    return {
      code: 'status_differs',
      text: `The payment is ${order.payment.status} here, ${statusThere} at the PSP.`,
    };
  }
  if (refundedThere !== refunded(order)) {
    return {
      code: 'refunds_differ',
      text: `${here(refunded(order))} is refunded here, ${there(refundedThere)} at the PSP.`,
    };
  }
  if (isCanceled && keptOf(payment) > 0) {
    return {
      code: 'canceled_but_kept',
      text: `The order is canceled, but ${there(keptOf(payment))} is not refunded.`,
    };
  }
  return undefined;
}

function keptOf({ captured, refunds, dispute }: Payment): number {
  return captured - sum(refunds, ({ amount }) => amount) - (dispute?.status === 'lost' ? dispute.amount : 0);
}
