import type { Checkout } from '../checkout/checkout.ts';
import { sum } from '../money/arithmetic.ts';
import { minorDigits } from '../money/currency.ts';
import { type Order, refunded } from '../orders/order.ts';
import type { LoyaltySettings } from './settings.ts';

/** What a checkout earns once it is paid in full: the goods after discounts, without shipping or added tax. */
export function pointsFor({ origin, quote }: Checkout, { pointsPerUnit }: LoyaltySettings): number {
  if (origin.customerId === undefined) return 0;
  const goods = sum(quote.lines, (line) => line.subtotal - line.promotion - line.discountShare);
  return wholePart(goods, pointsPerUnit, 10 ** minorDigits(quote.currency));
}

/** An order's points, in proportion to the money that the shop has captured and not given back. */
export function pointsHeld(order: Order): number {
  const { points, payment, dispute, checkout } = order;
  if (!points || payment.status !== 'captured') return 0;
  const lost = dispute?.status === 'lost' ? dispute.amount : 0;
  const kept = Math.max(0, payment.amount - refunded(order) - lost);
  return wholePart(points, kept, checkout.quote.totals.total);
}

function wholePart(count: number, numerator: number, denominator: number): number {
  return Number((BigInt(count) * BigInt(numerator)) / BigInt(denominator));
}
