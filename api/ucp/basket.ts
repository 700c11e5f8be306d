import { z } from 'zod';
import { MAX_PRODUCT_ID_LENGTH } from '../../src/catalog/product.ts';
import {
  type CheckoutPatch,
  type CheckoutRequest,
  MAX_DISCOUNT_CODES,
  MAX_LINES,
  MAX_QUANTITY,
} from '../../src/checkout/checkout.ts';
import type { Shop } from '../../src/config/shop.ts';
import { HttpError } from '../../src/http/http-error.ts';
import type { Quote, Refusal } from '../../src/pricing/quote.ts';
import { timeOf } from '../admin/route.ts';
import { CONSENT, DISCOUNT, has, type Terms } from './capabilities.ts';
import { consentOf } from './consent.ts';
import { BusinessFailure } from './errors.ts';
import { hasDistinctIds, listOf, text, withIds } from './fields.ts';
import { buyerSchema, personOf, readPerson } from './people.ts';
import { discountsOf, lineItemOf, totalsOf } from './prices.ts';

// What a cart and a checkout have in common. Prices, totals and whatever else the shop owns are ignored in a request.

export const productId = z.string().min(1).max(MAX_PRODUCT_ID_LENGTH);
export const quantity = z.int().min(1).max(MAX_QUANTITY);
export const unread = z.looseObject({}).optional().describe('Accepted, and not used by this shop.');

export const lineItemSchema = z.object({
  id: text.min(1).optional(),
  item: z.object({ id: productId, quantity_unit: z.object({ unit: text }).optional() }),
  quantity,
});

export const basketSchema = z.object({
  id: text.optional(),
  line_items: listOf(lineItemSchema, MAX_LINES).refine(hasDistinctIds, 'Each line needs an id of its own'),
  buyer: buyerSchema.optional(),
  discounts: z.object({ codes: listOf(text, MAX_DISCOUNT_CODES).optional() }).optional(),
  context: unread,
  signals: unread,
  attribution: unread,
});

export type Basket = z.output<typeof basketSchema>;

/** A request replaces everything, so what it leaves out is cleared. */
export function readBasket({ line_items, buyer, discounts }: Basket, terms: Terms): CheckoutPatch {
  const measured = line_items.findIndex(({ item }) => (item.quantity_unit?.unit ?? 'C62') !== 'C62');
  if (measured >= 0) {
    const path = `$.line_items[${measured}].item.quantity_unit`;
    throw new BusinessFailure(400, 'invalid', 'Everything here is sold by the piece (C62).', path);
  }
  return {
    items: withIds(line_items, 'li').map(({ id, item, quantity }) => ({
      lineId: id,
      productId: item.id,
      quantity,
    })),
    buyer: (buyer && readPerson(buyer)) ?? null,
    discountCodes: has(terms, DISCOUNT) ? (discounts?.codes ?? null) : undefined,
  };
}

export function checkSameId({ id: inBody }: Pick<Basket, 'id'>, id: string): void {
  if (inBody === undefined || inBody === id) return;
  throw new HttpError(400, 'invalid', '$.id: It differs from the id that the request names', {
    param: '$.id',
  });
}

export function refusalOf({ code, itemIndex, text: content }: Refusal): BusinessFailure {
  return itemIndex === undefined
    ? new BusinessFailure(400, code, content)
    : new BusinessFailure(400, 'item_unavailable', content, `$.line_items[${itemIndex}].item.id`);
}

export function basketOf(
  {
    id,
    request,
    quote,
    expiresAt,
  }: { id: string; request: CheckoutRequest; quote: Quote; expiresAt: number },
  { links }: Shop,
  terms: Terms,
): object {
  const { version } = terms;
  const consent = has(terms, CONSENT) ? consentOf(request, version) : undefined;
  return {
    id,
    currency: quote.currency,
    line_items: quote.lines.map((line) => lineItemOf(line, version)),
    buyer: (request.buyer ?? consent) && { ...personOf(request.buyer ?? {}, version), consent },
    discounts: has(terms, DISCOUNT) ? discountsOf(request, quote) : undefined,
    totals: totalsOf(quote, version),
    links: [
      { type: 'terms_of_service', url: links.terms },
      { type: 'privacy_policy', url: links.privacy },
      ...(links.returns ? [{ type: 'refund_policy', url: links.returns }] : []),
    ],
    expires_at: timeOf(expiresAt),
  };
}
