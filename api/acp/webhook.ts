import type { WebhookFormat } from '../../src/notices/webhook-courier.ts';
import type { OrderStatus } from '../../src/orders/order.ts';
import { hmacHex } from '../../src/secrets/tokens.ts';

const STATUSES: Record<OrderStatus, string> = {
  confirmed: 'confirmed',
  partially_shipped: 'shipped',
  shipped: 'shipped',
  delivered: 'fulfilled',
  canceled: 'canceled',
};

export const acpWebhook: WebhookFormat = ({ id, event }, { checkout, status, refunds }, { secret }) => {
  if (!secret) throw new Error('Every ACP caller is a registered agent, and so has a webhook secret');
  const body = JSON.stringify({
    type: event === 'created' ? 'order_create' : 'order_update',
    data: {
      type: 'order',
      checkout_session_id: checkout.id,
      permalink_url: checkout.order.permalinkUrl,
      status: event === 'created' && status === 'confirmed' ? 'created' : STATUSES[status],
      refunds: refunds
        .filter((refund) => refund.status === 'succeeded')
        .map(({ amount }) => ({ type: 'original_payment', amount })),
    },
  });
  const headers = {
    'Content-Type': 'application/json',
    'Request-Id': id,
    Timestamp: new Date().toISOString(),
    'Merchant-Signature': hmacHex(secret, body),
  };
  return Promise.resolve({ headers, body });
};
