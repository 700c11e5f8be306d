import { serializeDictionary } from 'structured-headers';
import type { WebhookFormat } from '../../src/notices/webhook-courier.ts';
import { detachedJws, withMessageSignature } from '../../src/signing/sign.ts';
import type { SigningKeys } from '../../src/signing/signing-keys.ts';
import { timeOf } from '../admin/route.ts';
import { PROFILE_PATH } from './discovery.ts';
import { orderOf } from './order-view.ts';
import { versionNamed } from './versions.ts';

/** The id and the bytes are the same on every try. Only the signature is new. */
export function ucpWebhook(publicUrl: string, keys: SigningKeys): WebhookFormat {
  const sender = serializeDictionary({ profile: new URL(publicUrl + PROFILE_PATH).href });
  return async ({ id, createdAt }, order, { url }) => {
    const version = versionNamed(order.checkout.origin.version);
    const key = await keys.current();
    const headers = { 'content-type': 'application/json', 'ucp-agent': sender };
    if (version.signature === 'jws') {
      const body = JSON.stringify({
        ...orderOf(order, version),
        event_id: id,
        created_time: timeOf(createdAt),
      });
      return { body, headers: { ...headers, 'request-signature': await detachedJws(key, body) } };
    }
    const body = JSON.stringify(orderOf(order, version));
    const timestamp = String(Math.floor(createdAt / 1000));
    const event = { ...headers, 'webhook-id': id, 'webhook-timestamp': timestamp, 'idempotency-key': id };
    return { body, headers: await withMessageSignature(key, { url, headers: event, body }) };
  };
}
