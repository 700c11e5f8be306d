import type { CheckoutRequest } from '../checkout/checkout.ts';
import type { EventType, Facts, Subjects } from './facts.ts';

export const EVENT_SOURCES = ['checkout', 'admin', 'paypal', 'simulator'] as const;
export const EVENT_WORKFLOW = 'commerceEvent';

/** Something that went wrong with a purchase, in one form whatever told of it. It holds no personal data. */
export interface CommerceEvent {
  /** Derived from the source's own id, so that a repeat is the same event. */
  id: string;
  type: EventType;
  source: (typeof EVENT_SOURCES)[number];
  at: number;
  checkoutId?: string;
  subjects: Subjects;
  facts: Facts;
  /** A code, such as the decline's. */
  cause?: string;
  status: 'pending' | 'handled' | 'failed' | 'retracted';
  decisionId?: string;
  /** What was done about it, or why nothing was. */
  outcome?: string;
}

/** What handling an event needs and the database must not hold. It travels in the workflow's encrypted history. */
export interface EventJob {
  eventId: string;
  waitMs: number;
  email?: string;
  request?: CheckoutRequest;
}
