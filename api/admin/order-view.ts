import type { Checkout } from '../../src/checkout/checkout.ts';
import { type Order, refundable, refunded } from '../../src/orders/order.ts';
import { selectedOption } from '../../src/pricing/quote.ts';
import { merchantNotesOf } from '../acp/extras.ts';
import { timeOf } from './route.ts';

export function orderView(order: Order): { id: string } & Record<string, unknown> {
  return {
    id: order.id,
    checkout_session_id: order.checkout.id,
    status: order.status,
    permalink_url: order.checkout.order.permalinkUrl,
    ...purchaseView(order.checkout),
    payment: { ...order.payment, refunded: refunded(order), refundable: refundable(order) },
    shipments: order.shipments.map(({ lines, shippedAt, outForDeliveryAt, deliveredAt, ...shipment }) => ({
      ...snakeCased(shipment),
      lines: lines.map(snakeCased),
      shipped_at: timeOf(shippedAt),
      out_for_delivery_at: timeOf(outForDeliveryAt),
      delivered_at: timeOf(deliveredAt),
    })),
    refunds: order.refunds.map(({ createdAt, ...refund }) => ({ ...refund, created_at: timeOf(createdAt) })),
    dispute: order.dispute,
    review: order.review && { decision_id: order.review.decisionId, until: timeOf(order.review.until) },
    cancel_reason: order.cancellation?.reason,
    created_at: timeOf(order.createdAt),
    updated_at: timeOf(order.updatedAt),
  };
}

/** What is being bought, by whom and for how much. */
export function purchaseView({ origin, request, quote }: Checkout): object {
  const option = selectedOption(quote);
  return {
    currency: quote.currency,
    total: quote.totals.total,
    totals: snakeCased(quote.totals),
    agent_id: origin.caller,
    protocol: `${origin.protocol}/${origin.version}`,
    buyer: snakeCased(request.buyer),
    recipient: snakeCased(request.recipient),
    address: snakeCased(request.address),
    billing_address: snakeCased(request.billingAddress),
    fulfillment: option && { id: option.id, type: option.type, title: option.title },
    lines: quote.lines.map(snakeCased),
    discounts: quote.discounts.map(({ code, amount }) => ({ code, amount })),
    ...merchantNotesOf(request),
  };
}

function snakeCased(record: object | undefined): object | undefined {
  const snake = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return record && Object.fromEntries(Object.entries(record).map(([name, value]) => [snake(name), value]));
}
