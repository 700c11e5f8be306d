import { isDeepStrictEqual } from 'node:util';
import type { Payment } from '../payments/provider.ts';
import { taskIdOf } from '../payments/task.ts';
import { type Order, type Refund, refundable, refunded } from './order.ts';
import {
  become,
  markCanceled,
  type OrderRefusal,
  type PaymentMove,
  refuse,
  startVoid,
  type Transition,
  withPayment,
} from './transition.ts';

// What the PSP's answers do to an order.

export function moveSucceeded(order: Order, move: PaymentMove, reference: string, now: number): Transition {
  if (move.kind === 'capture') return become(withPayment(order, { status: 'captured' }));
  if (move.kind === 'void') return become(withPayment(order, { status: 'voided' }));
  const paidBack = withRefund(order, move.id, { status: 'succeeded', reference });
  return cancelIfUnpaid(become(paidBack, { notify: true }), now);
}

export function moveFailed(order: Order, move: PaymentMove): Order {
  if (move.kind === 'refund') return withRefund(order, move.id, { status: 'failed' });
  const wasCapturing = move.kind === 'capture' && order.payment.status === 'capturing';
  return wasCapturing ? withPayment(order, { status: 'capture_failed' }) : order;
}

/** An operator asks for a failed move again. The order may have changed since it was first asked for. */
export function moveRetried(order: Order, move: PaymentMove): Transition | OrderRefusal {
  if (move.kind === 'void') return become(order);
  if (move.kind === 'capture') {
    return order.payment.status === 'capture_failed' && order.status !== 'canceled'
      ? become(withPayment(order, { status: 'capturing' }))
      : refuse('not_capturable', `The order is ${order.status} and its payment is ${order.payment.status}.`);
  }
  const hasFailed = order.refunds.some(({ id, status }) => id === move.id && status === 'failed');
  return hasFailed && move.amount <= refundable(order)
    ? become(withRefund(order, move.id, { status: 'pending', reference: undefined }))
    : refuse('refund_too_large', 'That amount has since been refunded, in whole or in part.');
}

/** Brings an order in line with its payment, which may have been captured, voided, refunded or disputed at the PSP. */
export function paymentObserved(order: Order, payment: Payment, now: number): Transition {
  const observed = { ...withStatusOf(order, payment), refunds: refundsOf(order, payment, now) };
  if (payment.dispute) observed.dispute = payment.dispute;
  const { status } = observed.payment;
  if (observed.status === 'canceled' && status === 'capture_failed') return startVoid(observed);

  const notify = refunded(observed) !== refunded(order) || observed.dispute?.status !== order.dispute?.status;
  return cancelIfUnpaid(become(isDeepStrictEqual(observed, order) ? order : observed, { notify }), now);
}

function withStatusOf(order: Order, { status, captured }: Payment): Order {
  if (captured > 0) return withPayment(order, { status: 'captured', amount: captured });
  return status === 'voided' || status === 'declined' ? withPayment(order, { status: 'voided' }) : order;
}

function refundsOf(order: Order, payment: Payment, now: number): Refund[] {
  const unmatched = new Set(payment.refunds);
  const known = order.refunds.map((refund): Refund => {
    const made = payment.refunds.find(
      ({ id, key }) => id === refund.reference || taskIdOf(key) === refund.id,
    );
    if (made) unmatched.delete(made);
    if (made) return { ...refund, status: 'succeeded', reference: made.id };
    // A bank can reject a refund days after the PSP accepted it.
    return refund.status === 'succeeded' ? { ...refund, status: 'failed' } : refund;
  });
  const outside = [...unmatched].map(({ id, amount }): Refund => ({
    id,
    reference: id,
    amount,
    status: 'succeeded',
    createdAt: now,
  }));
  return [...known, ...outside];
}

function withRefund(order: Order, id: string, change: Partial<Refund>): Order {
  return {
    ...order,
    refunds: order.refunds.map((refund) => (refund.id === id ? { ...refund, ...change } : refund)),
  };
}

/** An unshipped order that has lost its whole payment is canceled and restocked. */
function cancelIfUnpaid(transition: Transition, now: number): Transition {
  const { order } = transition;
  const disputed = order.dispute?.status === 'lost' ? order.dispute.amount : 0;
  const isUnpaid = order.payment.status === 'voided' || refunded(order) + disputed >= order.payment.amount;
  if (!isUnpaid || (order.status !== 'confirmed' && order.status !== 'held')) return transition;
  const canceled = markCanceled(order, 'The payment was voided or returned', now);
  return { ...transition, order: canceled, restock: true, notify: true };
}
