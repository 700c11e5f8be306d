import { type Order, refundable, refunded } from '../../src/orders/order.ts';
import { selectedOption } from '../../src/pricing/quote.ts';
import { timeOf } from './route.ts';

export function orderView(order: Order): { id: string } & Record<string, unknown> {
  const { id: checkoutId, origin, request, quote } = order.checkout;
  const option = selectedOption(quote);
  return {
    id: order.id,
    checkout_session_id: checkoutId,
    status: order.status,
    currency: quote.currency,
    total: quote.totals.total,
    totals: snakeCased(quote.totals),
    agent_id: origin.caller,
    protocol: `${origin.protocol}/${origin.version}`,
    permalink_url: order.checkout.order.permalinkUrl,
    buyer: snakeCased(request.buyer),
    recipient: snakeCased(request.recipient),
    address: snakeCased(request.address),
    billing_address: snakeCased(request.billingAddress),
    fulfillment: option && { id: option.id, type: option.type, title: option.title },
    lines: quote.lines.map(snakeCased),
    discounts: quote.discounts.map(({ code, amount }) => ({ code, amount })),
    payment: { ...order.payment, refunded: refunded(order), refundable: refundable(order) },
    shipments: order.shipments.map(({ lines, shippedAt, deliveredAt, ...shipment }) => ({
      ...snakeCased(shipment),
      lines: lines.map(snakeCased),
      shipped_at: timeOf(shippedAt),
      delivered_at: timeOf(deliveredAt),
    })),
    refunds: order.refunds.map(({ createdAt, ...refund }) => ({ ...refund, created_at: timeOf(createdAt) })),
    dispute: order.dispute,
    cancel_reason: order.cancellation?.reason,
    created_at: timeOf(order.createdAt),
    updated_at: timeOf(order.updatedAt),
  };
}

function snakeCased(record: object | undefined): object | undefined {
  const snake = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return record && Object.fromEntries(Object.entries(record).map(([name, value]) => [snake(name), value]));
}
