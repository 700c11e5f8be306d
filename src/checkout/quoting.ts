import { findProducts, findVariants } from '../catalog/product-store.ts';
import { availableUnits, priceAt, type Stocked } from '../catalog/product.ts';
import type { PricingRules } from '../config/pricing-schema.ts';
import type { Sql } from '../db/database.ts';
import { MAX_AMOUNT, sum } from '../money/arithmetic.ts';
import { findCode } from '../pricing/discounts.ts';
import { price, type PricedItem } from '../pricing/price.ts';
import type { Offer, Quote, Refusal } from '../pricing/quote.ts';
import { type Gathered, recall } from '../systems/recall.ts';
import type { CheckoutRequest } from './checkout.ts';
import { findReserved, findUsedUpCodes } from './reservation-store.ts';

const MAX_VARIANTS_NAMED = 20;

export interface QuoteQuestion {
  /** What this checkout has reserved counts as available to it. */
  checkoutId: string;
  request: CheckoutRequest;
  /** Products that the caller has been shown here. One of them that goes off sale is out of stock, not unknown. */
  shown: string[];
  offers?: Offer[];
  /** A signed-in buyer, whose history may shape suggestions. */
  customerId?: string;
  gathered?: Gathered;
}

export type Quoted = { kind: 'quoted'; quote: Quote } | { kind: 'refused'; refusal: Refusal };

/**
 * Gathers the facts that pricing needs from the database, and prices the request.
 * Throws `Unanswered` when one of the shop's own systems must be asked first.
 */
export async function quoteRequest(sql: Sql, rules: PricingRules, question: QuoteQuestion): Promise<Quoted> {
  const { checkoutId, request, shown, offers } = question;
  const now = Date.now();
  const products = await findStockFor(
    sql,
    checkoutId,
    request.items.map((item) => item.productId),
  );

  const items: PricedItem[] = [];
  for (const [itemIndex, item] of request.items.entries()) {
    const product = products.get(item.productId);
    if (!product || !(product.active || shown.includes(product.id))) {
      return refused({
        code: 'unknown_item',
        itemIndex,
        text: `No item with the id ${item.productId} is on sale.`,
      });
    }
    if (product.kind === 'family') {
      const variants = (await findVariants(sql, product.id)).filter((variant) => variant.active);
      const text = `${product.id} is a family of products. Buy one of its variants: ${idsOf(variants).join(', ')}.`;
      return refused({ code: 'variant_required', itemIndex, text });
    }
    items.push({ ...item, product, siblingsInStock: await siblingsIfShort(sql, product, item.quantity) });
  }
  const systems = recall(rules, question.gathered);
  const refs = new Map(items.map(({ product: { id, sku } }) => [id, { productId: id, sku }]));
  if (refs.size > 0) systems.stock({ currency: rules.currency, items: [...refs.values()] });
  if (sum(items, ({ product, quantity }) => priceAt(product, now) * quantity) > MAX_AMOUNT) {
    return refused({
      code: 'total_too_large',
      text: `A checkout may come to at most ${MAX_AMOUNT} minor units.`,
    });
  }

  const codes = (request.discountCodes ?? []).flatMap((code) => findCode(rules.discounts, code) ?? []);
  const usedUpCodes = await findUsedUpCodes(sql, checkoutId, codes);
  return { kind: 'quoted', quote: price(rules, request, { items, offers, usedUpCodes, now, systems }) };
}

/** Products as one checkout sees them: only other checkouts' reservations count against it. */
export async function findStockFor(
  sql: Sql,
  checkoutId: string,
  ids: string[],
): ReturnType<typeof findProducts> {
  const products = await findProducts(sql, ids);
  for (const [id, quantity] of await findReserved(sql, checkoutId)) {
    const product = products.get(id);
    if (product && product.kind !== 'family') product.reserved -= quantity;
  }
  return products;
}

async function siblingsIfShort(sql: Sql, product: Stocked, quantity: number): Promise<string[] | undefined> {
  if (!product.familyId || availableUnits(product) >= quantity) return undefined;
  const variants = await findVariants(sql, product.familyId);
  return idsOf(
    variants.filter((variant) => variant.id !== product.id && availableUnits(variant) >= quantity),
  );
}

function idsOf(variants: Stocked[]): string[] {
  const ids = variants.slice(0, MAX_VARIANTS_NAMED).map((variant) => variant.id);
  return variants.length > ids.length ? [...ids, `and ${variants.length - ids.length} more`] : ids;
}

function refused(refusal: Refusal): Quoted {
  return { kind: 'refused', refusal };
}
