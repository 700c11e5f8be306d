import { z } from 'zod';
import type { Checkout } from '../checkout/checkout.ts';
import { setbackText } from '../checkout/setback-text.ts';
import { pointsHeld } from '../loyalty/points.ts';
import { toDecimal } from '../money/currency.ts';
import type { Order } from '../orders/order.ts';
import { decimal } from '../storefront/records.ts';

export const progressSchema = z.object({
  /** After `failed` the buyer may pay again. `ended` is final, and leaves no order standing. */
  stage: z.enum(['open', 'paying', 'challenged', 'failed', 'held', 'ordered', 'ended']),
  reason: z.string().optional(),
  total: decimal,
  order_id: z.string().optional(),
  /** Points that the order holds now, and those that wait for its capture. */
  points: z.int(),
  pending_points: z.int(),
  /** Whether asking again soon may give another answer. */
  is_moving: z.boolean(),
});

export type Progress = z.infer<typeof progressSchema>;

/** How far a checkout has come. Only an order that stands, with its payment, counts as `ordered`. */
export function progressOf({ status, setback, quote }: Checkout, order: Order | undefined): Progress {
  const total = toDecimal(quote.totals.total, quote.currency);
  if (order) return { ...orderProgress(order), total, order_id: order.id };

  const unpaid = { total, points: 0, pending_points: 0, is_moving: true };
  if (status === 'canceled' || status === 'expired') {
    const reason = `The checkout ${status === 'expired' ? 'has expired' : 'was canceled'}. Nothing was charged.`;
    return { ...unpaid, stage: 'ended', reason, is_moving: false };
  }
  if (status === 'challenged') return { ...unpaid, stage: 'challenged' };
  if (status === 'paying' || status === 'completed') return { ...unpaid, stage: 'paying' };
  return { ...unpaid, stage: setback ? 'failed' : 'open', reason: setback && setbackText(setback, quote) };
}

function orderProgress(order: Order): Omit<Progress, 'total'> {
  const { status, payment } = order;
  const still = { points: pointsHeld(order), pending_points: 0, is_moving: false };
  if (status === 'canceled') return { ...still, stage: 'ended', reason: 'The order was canceled.' };
  if (payment.status === 'capture_failed')
    return {
      ...still,
      stage: 'held',
      reason: 'The shop could not collect the payment, and is looking into it.',
    };
  const pending_points = payment.status === 'captured' ? 0 : (order.points ?? 0);
  if (status === 'held')
    return { ...still, pending_points, stage: 'held', reason: 'The shop reviews it before it is confirmed.' };
  return { ...still, pending_points, stage: 'ordered', is_moving: payment.status === 'capturing' };
}
