import type { Amount } from '../../money/arithmetic.ts';
import { minorDigits } from '../../money/currency.ts';

// Stripe counts two decimals unless https://docs.stripe.com/currencies says otherwise. So ISK has two and MGA
// none, the reverse of ISO 4217.
const NO_DECIMALS = 'BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF'.split(' ');
const THREE_DECIMALS = 'BHD JOD KWD OMR TND'.split(' ');

function extraDigits(currency: string): number {
  const stripeDigits = NO_DECIMALS.includes(currency) ? 0 : THREE_DECIMALS.includes(currency) ? 3 : 2;
  return stripeDigits - minorDigits(currency);
}

function shift(amount: number, digits: number): number {
  return digits < 0 ? amount / 10 ** -digits : amount * 10 ** digits;
}

/** Undefined if Stripe's unit cannot express the amount exactly. */
export function toStripeAmount(amount: Amount, currency: string): number | undefined {
  // That page gives UGX no decimals in one place and two in another, and a wrong guess charges a hundredfold.
  if (currency === 'UGX') return undefined;
  const shifted = shift(amount, extraDigits(currency));
  return Number.isSafeInteger(shifted) ? shifted : undefined;
}

export function fromStripeAmount(amount: number, currency: string): Amount {
  return shift(amount, -extraDigits(currency));
}
