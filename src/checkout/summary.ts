import { formatMoney } from '../money/currency.ts';
import type { Checkout } from './checkout.ts';
import { setbackText } from './setback-text.ts';

export const CHALLENGE_UNANSWERED = 'the challenge was not answered';

/** Incomplete and ready are one search status, because each change of it is a write to Temporal's index. */
export const OPEN = 'open';

/** A checkout whose last payment failed is found under `declined`, also after it has expired or been canceled. */
export function searchStatusOf({ status, setback }: Checkout): string {
  if (setback?.kind === 'declined') return 'declined';
  return status === 'incomplete' || status === 'ready' ? OPEN : status;
}

/** One line for the operator: where a checkout stands, and why. */
export function summaryOf({ status, quote, setback, order }: Checkout): string {
  const total = formatMoney(quote.totals.total, quote.currency);
  const standing = {
    incomplete: `Not ready for payment of ${total}.`,
    ready: `Waiting for payment of ${total}.`,
    paying: `Waiting for the PSP to say whether ${total} is authorized.`,
    challenged: `Waiting for the buyer to pass 3D Secure for ${total}.`,
    completed: `Completed: order ${order?.id} for ${total}.`,
    canceled: 'Canceled by the caller.',
    expired: 'Expired without a payment.',
  }[status];
  // Codes and fields only: the Web UI renders this as Markdown, and a problem's text can hold a product's title.
  const problems = quote.problems.map(({ code, subject }) => `Problem: ${subject.field} (${code}).`);
  const lastTry = setback ? [`Last try to pay: ${setbackText(setback, quote)}`] : [];
  return [standing, ...lastTry, ...problems].join(' ');
}
