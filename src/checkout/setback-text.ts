import { formatMoney } from '../money/currency.ts';
import type { Quote } from '../pricing/quote.ts';
import type { Setback } from './checkout.ts';

const DECLINES: Record<Extract<Setback, { kind: 'declined' }>['code'], string> = {
  card_declined: 'The card was declined.',
  insufficient_funds: 'The card has insufficient funds.',
  card_expired: 'The card has expired.',
  authentication_failed: '3D Secure authentication failed.',
  challenge_expired: '3D Secure authentication was not finished in time.',
  token_invalid: 'The payment token is not valid for this checkout.',
  token_expired: 'The payment token has expired.',
  token_used: 'The payment token has already been used.',
  allowance_exceeded: "The total is above the payment token's allowance.",
  amount_not_accepted: 'The payment provider does not accept this amount.',
  payment_canceled: 'The payment was canceled.',
};

/** The same words in every protocol and on the buyer's page. */
export function setbackText(setback: Setback, { totals, currency }: Quote): string {
  if (setback.kind === 'declined') return `${DECLINES[setback.code]} Nothing was charged.`;
  const [before, now] = [setback.previousTotal, totals.total].map((total) => formatMoney(total, currency));
  return `The total changed from ${before} to ${now}. Nothing was charged; confirm the new total and pay again.`;
}
