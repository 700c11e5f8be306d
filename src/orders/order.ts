import type { Checkout } from '../checkout/checkout.ts';
import { type Amount, sum } from '../money/arithmetic.ts';
import type { Payment } from '../payments/provider.ts';
import type { Subjects } from '../risk/facts.ts';

/** A `held` order has its stock and an authorization, and waits for a person to review it. */
export type OrderStatus = 'held' | 'confirmed' | 'partially_shipped' | 'shipped' | 'delivered' | 'canceled';

export interface LineQuantity {
  lineId: string;
  quantity: number;
}

export interface Tracking {
  carrier?: string;
  trackingNumber?: string;
  trackingUrl?: string;
}

export interface Shipment extends Tracking {
  id: string;
  lines: LineQuantity[];
  shippedAt: number;
  outForDeliveryAt?: number;
  deliveredAt?: number;
}

/** What a buyer is told of. */
export const STAGES = ['confirmed', 'shipped', 'out_for_delivery', 'delivered'] as const;
export type Stage = (typeof STAGES)[number];

export interface Milestone {
  stage: Exclude<Stage, 'confirmed'>;
  shipmentIds: string[];
  /** The revision that reached it. */
  revision: number;
}

export interface Refund {
  /** The id of the payment task that makes it, or the PSP's id for one made outside Evertill. */
  id: string;
  amount: Amount;
  status: 'pending' | 'succeeded' | 'failed';
  reason?: string;
  /** The PSP's id for it. */
  reference?: string;
  createdAt: number;
}

export interface OrderPayment {
  provider: string;
  id: string;
  status: 'authorized' | 'capturing' | 'captured' | 'capture_failed' | 'voiding' | 'voided';
  /** What was authorized or, once it is captured, what was captured. */
  amount: Amount;
}

export interface Review {
  /** The risk decision that held the order. */
  decisionId: string;
  /** Unless it is approved by then, the order is canceled. */
  until: number;
  capturesOnApproval: boolean;
  approvedInRevision?: number;
}

/** What happens to an order after it is placed. */
export interface OrderState {
  id: string;
  status: OrderStatus;
  /** Rises by one with every change. */
  revision: number;
  payment: OrderPayment;
  shipments: Shipment[];
  /** The latest step that any of its shipments took. */
  milestone?: Milestone;
  refunds: Refund[];
  dispute?: Payment['dispute'];
  review?: Review;
  subjects?: Subjects;
  /** The loyalty points that paying in full earns, at the rate of the day it was placed. */
  points?: number;
  cancellation?: { reason: string; at: number };
  createdAt: number;
  updatedAt: number;
}

/** What was bought, by whom and for how much is in the completed checkout, which never changes. */
export interface Order extends OrderState {
  checkout: Checkout & Required<Pick<Checkout, 'order'>>;
}

export function stateOf({ checkout, ...state }: Order): OrderState {
  return state;
}

/** Whether the order was ever confirmed. Before that, neither the shop's systems nor the buyer's inbox hear of it. */
export function wasConfirmed({ review }: OrderState): boolean {
  return !review || review.approvedInRevision !== undefined;
}

/** Whether this is the revision that confirmed the order. */
export function isJustConfirmed({ review, revision }: OrderState): boolean {
  return revision === (review ? review.approvedInRevision : 1);
}

export function refunded({ refunds }: OrderState): Amount {
  return sum(refunds, ({ status, amount }) => (status === 'succeeded' ? amount : 0));
}

/** A pending refund counts as made, and a lost dispute has already taken its money back. */
export function refundable({ payment, refunds, dispute }: OrderState): Amount {
  if (payment.status !== 'capturing' && payment.status !== 'captured') return 0;
  const promised = sum(refunds, ({ status, amount }) => (status === 'failed' ? 0 : amount));
  return Math.max(0, payment.amount - promised - (dispute?.status === 'lost' ? dispute.amount : 0));
}

export function shippedUnits({ shipments }: OrderState, lineId: string): number {
  return sum(
    shipments.flatMap((shipment) => shipment.lines),
    (line) => (line.lineId === lineId ? line.quantity : 0),
  );
}

export function unshippedLines(order: Order): LineQuantity[] {
  const left = new Map(order.checkout.quote.lines.map(({ id, quantity }) => [id, quantity]));
  for (const { lineId, quantity } of order.shipments.flatMap((shipment) => shipment.lines)) {
    left.set(lineId, (left.get(lineId) ?? 0) - quantity);
  }
  return [...left].filter(([, quantity]) => quantity > 0).map(([lineId, quantity]) => ({ lineId, quantity }));
}
