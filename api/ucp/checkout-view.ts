import { type Checkout, type CheckoutStatus, isFinished } from '../../src/checkout/checkout.ts';
import type { Shop } from '../../src/config/shop.ts';
import { basketOf } from './basket.ts';
import { envelopeOf, FULFILLMENT, has, type Terms } from './capabilities.ts';
import { fulfillmentOf } from './fulfillment.ts';
import { checkoutMessages, type Message } from './messages.ts';
import { handlersOf } from './payment-handler.ts';
import { paymentOf } from './payment.ts';
import { findVersion } from './versions.ts';

const STATUSES: Record<CheckoutStatus, string> = {
  incomplete: 'incomplete',
  ready: 'ready_for_complete',
  paying: 'complete_in_progress',
  challenged: 'requires_escalation',
  completed: 'completed',
  canceled: 'canceled',
  expired: 'canceled',
};

/** A checkout keeps the version that it was opened in, even if its agent has moved on since. */
export function checkoutOf(checkout: Checkout, shop: Shop, agreed: Terms, more: Message[] = []): object {
  const { status, origin, order, request, continueUrl } = checkout;
  const version = findVersion(origin.version) ?? agreed.version;
  const terms = { version, capabilities: agreed.capabilities };
  const messages = [...more, ...checkoutMessages(checkout, terms)];
  const needsBuyer = messages.some(({ severity }) => severity === 'requires_buyer_input');
  return {
    ucp: {
      ...envelopeOf(terms),
      payment_handlers: version.registries ? handlersOf(shop, version) : undefined,
    },
    ...basketOf(checkout, shop, terms),
    status: needsBuyer ? 'requires_escalation' : STATUSES[status],
    fulfillment: has(terms, FULFILLMENT) ? fulfillmentOf(checkout, version) : undefined,
    payment: paymentOf(request, shop, version),
    messages,
    continue_url: isFinished(status) ? undefined : continueUrl,
    order: order && { id: order.id, permalink_url: order.permalinkUrl },
  };
}
