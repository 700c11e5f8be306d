import type { Sql } from '../db/database.ts';
import type { Order, OrderState } from '../orders/order.ts';

export type OrderEvent = 'created' | 'updated';

/** One order event on its way out through one channel, such as the agent's webhook. */
export interface Notice {
  /** The same on every retry, so that a receiver can drop repeats. */
  id: string;
  checkoutId: string;
  channel: string;
  event: OrderEvent;
  /** The order as it was when the event happened. A channel's notices go out in the order of their revisions. */
  state: OrderState;
  status: 'pending' | 'delivered' | 'dead';
  attempts: number;
  dueAt: number;
  giveUpAt: number;
  error?: string;
  createdAt: number;
}

export type Delivery =
  | { kind: 'delivered'; note?: string }
  /** The reason is shown to the operator, so it holds no personal data. */
  | { kind: 'failed'; reason: string; retryAfterMs?: number }
  /** Not tried, because the receiver is still busy with other notices. */
  | { kind: 'deferred' };

/** Carries notices through one channel. */
export interface Courier {
  readonly channel: string;
  /** Asked inside the order's transaction. */
  wants(sql: Sql, order: Order, event: OrderEvent): Promise<boolean>;
  deliver(notice: Notice, order: Order): Promise<Delivery>;
}
