import type { Cart } from '../src/carts/cart.ts';
import { type CheckoutRequest, isFinished, type Origin } from '../src/checkout/checkout.ts';
import type { Result } from './checkouts.ts';
import type { Api } from './context.ts';

/**
 * Opens a checkout from a cart, or returns the one that is open for it: a cart has one at a time.
 * `request` is the cart's own, with whatever a protocol adds to it. The cart's origin or `origin`, which must
 * name the same caller, becomes the checkout's. A cart that was bought, and not changed since, answers `finished`.
 */
export async function checkOutCart(
  { carts, checkouts }: Pick<Api, 'carts' | 'checkouts'>,
  cart: Cart,
  request: CheckoutRequest = cart.request,
  origin: Origin = cart.origin,
): Promise<Result> {
  const { id, revision, handover } = cart;
  const { caller } = cart.origin;
  const checkout = handover?.checkoutId
    ? await checkouts.get({ id: handover.checkoutId, caller })
    : undefined;
  const isUnchanged = handover?.revision === revision;

  if (checkout?.status === 'completed' && isUnchanged) return { kind: 'finished', checkout, replayed: true };
  if (handover && checkout && !isFinished(checkout.status)) {
    if (isUnchanged) return { kind: 'ok', checkout, replayed: true };
    const idempotency = { key: `${id}/${revision}`, input: id };
    const result = await checkouts.update({ id: checkout.id, caller }, request, idempotency);
    if (result.kind === 'ok') await carts.recordHandover(id, { ...handover, revision });
    return result;
  }

  // Two callers at once derive the same key, and so the same checkout.
  const round = (handover?.round ?? 0) + 1;
  const result = await checkouts.create(origin, request, { key: `${id}/${round}`, input: id });
  const checkoutId = 'checkout' in result ? result.checkout.id : undefined;
  // A replayed checkout may have been given an earlier revision. The next call then brings it up to date.
  const isOwn = result.kind === 'ok' && !result.replayed;
  await carts.recordHandover(id, { round, checkoutId, revision: isOwn ? revision : 0 });
  return result;
}
