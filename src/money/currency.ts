import currencyCodes from 'currency-codes';
import type { Amount } from './arithmetic.ts';

// ISO 4217 itself: Intl follows CLDR, which gives some currencies fewer decimals than the protocols count.
const DIGITS = new Map(currencyCodes.data.map(({ code, digits }) => [code, digits]));

/** Currencies are upper-case ISO 4217 codes everywhere inside Evertill. */
export function isCurrency(code: string): boolean {
  return DIGITS.has(code);
}

export function minorDigits(currency: string): number {
  const digits = DIGITS.get(currency);
  if (digits === undefined) throw new RangeError(`${currency} is not an ISO 4217 currency`);
  return digits;
}

/** Reads `12.5` as a count of 10^-digits, without floats. Undefined unless it is a plain decimal that fits exactly. */
export function parseDecimal(text: string, digits: number): number | undefined {
  const [, whole, fraction = ''] = /^(\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  if (whole === undefined || /[^0]/.test(fraction.slice(digits))) return undefined;
  const value = Number(whole + fraction.slice(0, digits).padEnd(digits, '0'));
  return Number.isSafeInteger(value) ? value : undefined;
}

/** 1999 in USD is `19.99`. */
export function toDecimal(amount: Amount, currency: string): string {
  const digits = minorDigits(currency);
  const text = String(Math.abs(amount)).padStart(digits + 1, '0');
  return (amount < 0 ? '-' : '') + (digits === 0 ? text : `${text.slice(0, -digits)}.${text.slice(-digits)}`);
}

export function formatMoney(amount: Amount, currency: string): string {
  return `${toDecimal(amount, currency)} ${currency}`;
}
