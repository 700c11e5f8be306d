import type { PricingRules } from '../config/pricing-schema.ts';
import type { Sql } from '../db/database.ts';
import type { Amount } from '../money/arithmetic.ts';
import type { Quote } from '../pricing/quote.ts';
import { Unanswered } from '../systems/recall.ts';
import { findClosedCheckout, insertClosedCheckout } from './checkout-store.ts';
import type { Checkout } from './checkout.ts';
import { type Quoted, type QuoteQuestion, quoteRequest } from './quoting.ts';
import { release, reserve } from './reservation-store.ts';

// These run as local activities, which can commit, be forgotten, and run again or late.
// So each can be repeated, and each first looks for a closed checkout.

export interface AlreadyClosed {
  kind: 'closed';
  checkout: Checkout;
}

/** The step has done nothing, and needs answers from the shop's own systems for a checkout with these offers. */
export interface AnswersNeeded extends Pick<QuoteQuestion, 'offers'> {
  kind: 'answers_needed';
  text: string;
}

export async function priceCheckout(
  sql: Sql,
  rules: PricingRules,
  question: QuoteQuestion,
): Promise<Quoted | AlreadyClosed | AnswersNeeded> {
  const checkout = await findClosedCheckout(sql, question.checkoutId);
  if (checkout) return { kind: 'closed', checkout };
  return quoteRequest(sql, rules, question).catch((error: unknown) => {
    if (error instanceof Unanswered)
      return { kind: 'answers_needed', offers: question.offers, text: error.message };
    throw error;
  });
}

/** Prices again and, only if the buyer would pay what they last saw, reserves in place of any earlier reservation. */
export async function reserveStock(
  sql: Sql,
  rules: PricingRules,
  question: QuoteQuestion,
  totalSeen: Amount,
): Promise<Quoted | AlreadyClosed | AnswersNeeded | { kind: 'reserved'; quote: Quote }> {
  const priced = await priceCheckout(sql, rules, question);
  if (priced.kind !== 'quoted') return priced;
  const { quote } = priced;
  await release(sql, question.checkoutId);
  if (quote.problems.length > 0 || quote.totals.total !== totalSeen) return priced;
  await reserve(sql, question.checkoutId, quote);
  return { kind: 'reserved', quote };
}

export async function releaseStock(sql: Sql, checkoutId: string): Promise<void> {
  if (!(await findClosedCheckout(sql, checkoutId))) await release(sql, checkoutId);
}

/** Ends a checkout without an order, and returns the ending that stands. */
export async function closeCheckout(sql: Sql, checkout: Checkout): Promise<Checkout> {
  const earlier = await findClosedCheckout(sql, checkout.id);
  if (earlier) return earlier;
  await release(sql, checkout.id);
  await insertClosedCheckout(sql, checkout);
  return checkout;
}
