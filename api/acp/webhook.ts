import type { Shop } from '../../src/config/shop.ts';
import type { WebhookFormat } from '../../src/notices/webhook-courier.ts';
import { hmacHex } from '../../src/secrets/tokens.ts';
import { orderDataOf } from './order.ts';
import { findVersion } from './versions.ts';

/** Writes an order's events in the version that opened its checkout. */
export function acpWebhook({ name }: Pick<Shop, 'name'>): WebhookFormat {
  const shopName =
    name
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .match(/[a-z\d]+/gi)
      ?.join('_') ?? 'Merchant';

  return ({ id, event }, order, { secret, agent }) => {
    const version = findVersion(order.checkout.origin.version, agent?.acpProfile);
    if (!secret || !version) throw new Error('An ACP order has a known version, and its agent has a secret');
    const { events, signs, headerPrefix } = version.webhook;
    const body = JSON.stringify({ type: events[event], data: orderDataOf(order, event, version) });
    const now = new Date();
    const seconds = Math.floor(now.getTime() / 1000);
    const headers = {
      'Content-Type': 'application/json',
      'Request-Id': id,
      Timestamp: now.toISOString(),
      [`${headerPrefix === 'shop_name' ? shopName : headerPrefix}-Signature`]:
        signs === 'body' ? hmacHex(secret, body) : `t=${seconds},v1=${hmacHex(secret, `${seconds}.${body}`)}`,
    };
    return Promise.resolve({ headers, body });
  };
}
