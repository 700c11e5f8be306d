import { findProducts } from '../catalog/product-store.ts';
import type { CheckoutRequest } from '../checkout/checkout.ts';
import { quoteRequest } from '../checkout/quoting.ts';
import type { Shop } from '../config/shop.ts';
import type { Sql } from '../db/database.ts';
import { sum } from '../money/arithmetic.ts';
import { floorOf } from '../promotions/floor.ts';

export function withCode(request: CheckoutRequest, code: string): CheckoutRequest {
  return { ...request, discountCodes: [...new Set([...(request.discountCodes ?? []), code])] };
}

/** Whether a code applies and leaves every line, and the order after free shipping, at or above its margin floor. */
export async function isWithinMargin(
  sql: Sql,
  shop: Shop,
  checkoutId: string,
  request: CheckoutRequest,
  code: string,
): Promise<boolean> {
  // A price that cannot be had just now costs the code, and not the message.
  const priced = await quoteRequest(sql, shop, {
    checkoutId,
    request: withCode(request, code),
    shown: [],
  }).catch(() => undefined);
  if (priced?.kind !== 'quoted') return false;
  const { lines, discounts } = priced.quote;
  if (!discounts.some((discount) => discount.code.toUpperCase() === code.toUpperCase())) return false;

  const products = await findProducts(
    sql,
    lines.map(({ productId }) => productId),
  );
  const headroom = lines.map(({ productId, quantity, subtotal, promotion, discountShare }) => {
    const product = products.get(productId);
    const floor = product && product.kind !== 'family' ? floorOf(shop, product) : Infinity;
    return subtotal - promotion - discountShare - floor * quantity;
  });
  const waived = sum(discounts, ({ type, amount }) => (type === 'free_shipping' ? amount : 0));
  return headroom.every((left) => left >= 0) && sum(headroom, (left) => left) >= waived;
}
