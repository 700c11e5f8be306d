import { startReceiver } from '../support/receiver.ts';
import type { Json } from '../support/shop.ts';

/** A stand-in for an agent's feed API, from ACP's OpenAPI file: it creates feeds, and upserts products by id. */
export async function startFeedHost(token: string) {
  const receiver = await startReceiver();
  const host = {
    url: new URL(receiver.url).origin,
    products: new Map<string, Json>(),
    requests: receiver.requests,
    /** Gives an upsert another status, before or after it takes effect. */
    before: (() => undefined) as (products: Json[]) => number | undefined,
    after: (() => undefined) as (products: Json[]) => number | undefined | Promise<number>,
    variant: (id: string) =>
      [...host.products.values()].flatMap(({ variants }) => variants).find((each) => each.id === id),
    close: receiver.close,
  };
  receiver.reply = ({ path, status }) => {
    if (status >= 300) return { type: 'invalid_request', code: 'refused', message: 'Not this one' };
    return path === '/feeds' ? { id: 'feed_1' } : { id: 'feed_1', accepted: true };
  };
  receiver.answer = async ({ method, path, headers, body }) => {
    if (headers.authorization !== `Bearer ${token}`) return 401;
    if (headers['api-version'] !== '2026-04-17') return 400;
    if (method === 'POST' && path === '/feeds') return 201;
    if (method !== 'PATCH' || path !== '/feeds/feed_1/products') return 404;
    const refusal = host.before(body.products);
    if (refusal) return refusal;
    for (const product of body.products) host.products.set(product.id, product);
    return (await host.after(body.products)) ?? 200;
  };
  return host;
}
