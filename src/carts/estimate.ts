import type { CheckoutRequest } from '../checkout/checkout.ts';
import { type Quoted, quoteRequest } from '../checkout/quoting.ts';
import type { PricingRules } from '../config/pricing-schema.ts';
import type { Sql } from '../db/database.ts';
import type { Problem, Quote } from '../pricing/quote.ts';
import type { Gathered } from '../systems/recall.ts';
import type { StoredCart } from './cart.ts';

/** Where facts are read, and what the shop's own systems have said. */
export interface Sources {
  sql: Sql;
  gathered: Gathered;
}

/** Prices a request as a checkout would. What `held` already had may have gone off sale since. */
export async function estimate(
  { sql, gathered }: Sources,
  rules: PricingRules,
  held: Pick<StoredCart, 'id' | 'request'>,
  request: CheckoutRequest,
): Promise<Quoted> {
  const shown = held.request.items.map((item) => item.productId);
  const priced = await quoteRequest(sql, rules, { checkoutId: held.id, request, shown, gathered });
  if (priced.kind === 'refused') return priced;
  const problems = priced.quote.problems.filter(({ subject }) => subject.field === 'line');
  return { kind: 'quoted', quote: { ...priced.quote, problems } };
}

/** A stored cart can always be read: a line that the catalog can no longer price is left out, and reported. */
export async function estimateStored(
  sources: Sources,
  rules: PricingRules,
  cart: StoredCart,
): Promise<Quote> {
  const items = cart.request.items.map((item, index) => ({
    ...item,
    lineId: item.lineId ?? `li_${index + 1}`,
  }));
  const leftOut: Problem[] = [];
  for (;;) {
    const priced = await estimate(sources, rules, cart, { ...cart.request, items });
    if (priced.kind === 'quoted')
      return { ...priced.quote, problems: [...priced.quote.problems, ...leftOut] };
    items.splice(priced.refusal.itemIndex ?? -1, 1);
    leftOut.push({ code: 'invalid', subject: { field: 'items' }, text: priced.refusal.text });
  }
}
