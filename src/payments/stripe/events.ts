import Stripe from 'stripe';
import { messageOf } from '../../errors.ts';
import type { EventReading } from '../provider.ts';
import { CHECKOUT_FIELD } from './intents.ts';

export function readStripeEvent(body: string, signature: string, secret: string): EventReading {
  let event: Stripe.Event;
  try {
    event = Stripe.webhooks.constructEvent(body, signature, secret);
  } catch (error) {
    return { kind: 'forged', reason: messageOf(error).split('\n')[0] ?? '' };
  }
  const paymentId = paymentIn(event);
  return typeof paymentId === 'string'
    ? { kind: 'payment_changed', eventId: event.id, paymentId }
    : { kind: 'irrelevant' };
}

function paymentIn({ type, data }: Stripe.Event): unknown {
  switch (type) {
    case 'payment_intent.amount_capturable_updated':
    case 'payment_intent.payment_failed':
    case 'payment_intent.succeeded':
    case 'payment_intent.canceled':
      return CHECKOUT_FIELD in data.object.metadata ? data.object.id : undefined;
    case 'charge.expired':
    case 'charge.refunded':
    case 'charge.dispute.created':
    case 'charge.dispute.updated':
    case 'charge.dispute.closed':
    case 'refund.created':
    case 'refund.updated':
    case 'refund.failed':
      return data.object.payment_intent;
    default:
      return undefined;
  }
}
