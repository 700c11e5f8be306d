import type { Amount } from '../money/arithmetic.ts';
import { formatMoney } from '../money/currency.ts';
import {
  type LineQuantity,
  type Milestone,
  type Order,
  type OrderStatus,
  type Refund,
  refundable,
  type Shipment,
  type Tracking,
  unshippedLines,
  wasConfirmed,
} from './order.ts';
import {
  become,
  markCanceled,
  nextId,
  type OrderRefusal,
  refuse,
  startCapture,
  startVoid,
  type Transition,
} from './transition.ts';

/** What a merchant can do to an order. Without `lines`, `shipmentId` or `amount`, it applies to all that is left. */
export type OrderChange =
  | ({ kind: 'ship'; lines?: LineQuantity[] } & Tracking)
  | { kind: 'out_for_delivery'; shipmentId?: string }
  | { kind: 'deliver'; shipmentId?: string }
  | { kind: 'approve' }
  | { kind: 'reject'; reason?: string }
  | { kind: 'cancel'; reason?: string }
  | { kind: 'refund'; amount?: Amount; reason?: string };

type Verdict = Transition | OrderRefusal;

const NOT_HELD = refuse('not_held', 'The order is not waiting for a review.');

/** A change that is already true of the order returns the same order. */
export function applyChange(order: Order, change: OrderChange, now: number): Verdict {
  switch (change.kind) {
    case 'ship':
      return ship(order, change, now);
    case 'out_for_delivery':
      return sendOut(order, change.shipmentId, now);
    case 'deliver':
      return deliver(order, change.shipmentId, now);
    case 'approve':
      return approve(order);
    case 'reject':
      return wasConfirmed(order) ? NOT_HELD : cancel(order, change.reason ?? 'Rejected in review', now);
    case 'cancel':
      return cancel(order, change.reason ?? 'Canceled by the shop', now);
    case 'refund':
      return refund(order, change.amount, change.reason, now);
  }
}

function approve(order: Order): Verdict {
  const { review, status, payment, revision } = order;
  if (review?.approvedInRevision !== undefined) return become(order);
  if (!review || status !== 'held') return NOT_HELD;
  const approved: Order = {
    ...order,
    status: 'confirmed',
    review: { ...review, approvedInRevision: revision + 1 },
  };
  const captures = review.capturesOnApproval && payment.status === 'authorized';
  return { ...(captures ? startCapture(approved) : become(approved)), notify: true };
}

function ship(
  order: Order,
  change: Omit<Extract<OrderChange, { kind: 'ship' }>, 'kind'>,
  now: number,
): Verdict {
  if (order.status === 'canceled') return refuse('order_canceled', 'A canceled order cannot be shipped.');
  if (order.status === 'held') return refuse('order_held', 'The order is held for review. Approve it first.');
  if (!['authorized', 'capturing', 'captured'].includes(order.payment.status)) {
    return refuse('order_unpaid', `The order cannot be shipped: its payment is ${order.payment.status}.`);
  }
  if (order.shipments.length === 0 && order.payment.status !== 'authorized' && refundable(order) === 0) {
    return refuse('order_unpaid', 'The order cannot be shipped: its whole payment is being refunded.');
  }
  const unshipped = unshippedLines(order);
  const { lines = unshipped, carrier, trackingNumber, trackingUrl } = change;
  if (lines.length === 0) {
    const last = order.shipments.at(-1);
    const isRepeat = !change.lines && last?.trackingNumber === trackingNumber && last?.carrier === carrier;
    return isRepeat ? become(order) : refuse('nothing_to_ship', 'Everything in this order has been shipped.');
  }
  const left = new Map(unshipped.map(({ lineId, quantity }) => [lineId, quantity]));
  for (const { lineId, quantity } of lines) {
    const units = left.get(lineId) ?? 0;
    if (quantity > units) return refuse('too_many_units', `Line ${lineId} has ${units} units left to ship.`);
    left.set(lineId, units - quantity);
  }

  const shipment = {
    id: nextId(order, 'shipment'),
    lines,
    carrier,
    trackingNumber,
    trackingUrl,
    shippedAt: now,
  };
  const shipped = withProgress(order, 'shipped', [...order.shipments, shipment]);
  // One capture takes the whole total, with the first shipment.
  return {
    ...(order.payment.status === 'authorized' ? startCapture(shipped) : become(shipped)),
    notify: true,
  };
}

function sendOut(order: Order, shipmentId: string | undefined, now: number): Verdict {
  const inTransit = order.shipments.filter(
    ({ id, deliveredAt }) => deliveredAt === undefined && id === (shipmentId ?? id),
  );
  if (inTransit.length === 0)
    return refuse('nothing_in_transit', 'The order has no such shipment on its way.');
  if (inTransit.every(({ outForDeliveryAt }) => outForDeliveryAt !== undefined)) return become(order);
  const shipments = order.shipments.map((shipment) =>
    inTransit.includes(shipment) && shipment.outForDeliveryAt === undefined
      ? { ...shipment, outForDeliveryAt: now }
      : shipment,
  );
  return become(withProgress(order, 'out_for_delivery', shipments), { notify: true });
}

function deliver(order: Order, shipmentId: string | undefined, now: number): Verdict {
  if (order.status === 'canceled') return refuse('order_canceled', 'A canceled order cannot be delivered.');
  if (shipmentId !== undefined && !order.shipments.some(({ id }) => id === shipmentId)) {
    return refuse('unknown_shipment', `The order has no shipment ${shipmentId}.`);
  }
  // Pickups and digital goods are handed over without ever being shipped.
  const handsOver = shipmentId === undefined && unshippedLines(order).length > 0;
  if (handsOver && order.status === 'partially_shipped') {
    return refuse(
      'not_all_shipped',
      'Part of the order has not been shipped. Name the shipment that arrived.',
    );
  }
  const sent = handsOver ? ship(order, {}, now) : become(order);
  if (sent.kind === 'refused') return sent;

  const shipments = sent.order.shipments.map((shipment) =>
    shipment.deliveredAt === undefined && shipment.id === (shipmentId ?? shipment.id)
      ? { ...shipment, deliveredAt: now }
      : shipment,
  );
  if (shipments.every((shipment, index) => shipment === order.shipments[index])) return become(order);
  return { ...sent, order: withProgress(sent.order, 'delivered', shipments), notify: true };
}

function cancel(order: Order, reason: string, now: number): Verdict {
  if (order.status === 'canceled') return become(order);
  if (order.shipments.length > 0)
    return refuse('order_shipped', 'A shipped order cannot be canceled. Refund it.');
  const canceled = markCanceled(order, reason, now);
  return { ...returnPayment(canceled, reason, now), restock: true, notify: true };
}

function returnPayment(order: Order, reason: string, now: number): Transition {
  const { status } = order.payment;
  if (status === 'authorized' || status === 'capture_failed') return startVoid(order);
  const amount = refundable(order);
  return amount > 0 ? startRefund(order, amount, reason, now) : become(order);
}

function refund(order: Order, asked: Amount | undefined, reason: string | undefined, now: number): Verdict {
  if (order.payment.status !== 'captured' && order.payment.status !== 'capturing') {
    return refuse('nothing_captured', 'Nothing has been captured. Cancel the order to release the payment.');
  }
  const left = refundable(order);
  if (left === 0 || (asked ?? left) > left) {
    const remaining = formatMoney(left, order.checkout.quote.currency);
    return refuse('refund_too_large', `Only ${remaining} (${left} in minor units) is left to refund.`);
  }
  return startRefund(order, asked ?? left, reason, now);
}

/** The agent hears of a refund when the PSP has made it, not before. */
function startRefund(order: Order, amount: Amount, reason: string | undefined, now: number): Transition {
  const pending: Refund = { id: nextId(order, 'refund'), amount, status: 'pending', reason, createdAt: now };
  return become(
    { ...order, refunds: [...order.refunds, pending] },
    { moves: [{ id: pending.id, kind: 'refund', amount }] },
  );
}

function withProgress(before: Order, stage: Milestone['stage'], shipments: Shipment[]): Order {
  const shipmentIds = shipments
    .filter((shipment, index) => shipment !== before.shipments[index])
    .map(({ id }) => id);
  const order = { ...before, shipments, milestone: { stage, shipmentIds, revision: before.revision + 1 } };
  const allDelivered = order.shipments.every((shipment) => shipment.deliveredAt !== undefined);
  const whenAllShipped: OrderStatus = allDelivered ? 'delivered' : 'shipped';
  return { ...order, status: unshippedLines(order).length > 0 ? 'partially_shipped' : whenAllShipped };
}
