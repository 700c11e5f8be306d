import type { Amount } from '../money/arithmetic.ts';
import type { Order, OrderPayment } from './order.ts';

export interface PaymentMove {
  id: string;
  kind: 'capture' | 'void' | 'refund';
  amount: Amount;
}

/** A new state of an order, with what must be committed along with it. */
export interface Transition {
  kind: 'transition';
  order: Order;
  moves?: PaymentMove[];
  restock?: boolean;
  /** Whether the buyer's agent should hear of it. */
  notify?: boolean;
}

export interface OrderRefusal {
  kind: 'refused';
  code: string;
  text: string;
}

export function refuse(code: string, text: string): OrderRefusal {
  return { kind: 'refused', code, text };
}

export function become(order: Order, effects: Omit<Transition, 'kind' | 'order'> = {}): Transition {
  return { kind: 'transition', order, ...effects };
}

export function withPayment(order: Order, payment: Partial<OrderPayment>): Order {
  return { ...order, payment: { ...order.payment, ...payment } };
}

/** An id for something that the order's next revision adds. */
export function nextId({ id, revision }: Order, kind: string): string {
  return `${id}-${kind}-${revision + 1}`;
}

export function startCapture(order: Order): Transition {
  const capture: PaymentMove = {
    id: nextId(order, 'capture'),
    kind: 'capture',
    amount: order.payment.amount,
  };
  return become(withPayment(order, { status: 'capturing' }), { moves: [capture] });
}

export function startVoid(order: Order): Transition {
  const undo: PaymentMove = { id: nextId(order, 'void'), kind: 'void', amount: order.payment.amount };
  return become(withPayment(order, { status: 'voiding' }), { moves: [undo] });
}

export function markCanceled(order: Order, reason: string, at: number): Order {
  return { ...order, status: 'canceled', cancellation: { reason, at } };
}
