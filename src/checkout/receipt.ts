import type { Amount } from '../money/arithmetic.ts';
import { minorDigits, toDecimal } from '../money/currency.ts';
import { type Quote, selectedOption } from '../pricing/quote.ts';
import { type Address, type CheckoutRequest, nameOf } from './checkout.ts';

// What a buyer reads, in the same words on a page and in an email.

/** 1999 in USD is `$19.99`. It keeps every digit that ISO 4217 gives the currency. */
export function priceTag(amount: Amount, currency: string): string {
  const digits = minorDigits(currency);
  const format = new Intl.NumberFormat('en', {
    style: 'currency',
    currency,
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  return format.format(toDecimal(amount, currency) as `${number}`);
}

export interface ReceiptRow {
  label: string;
  amount: Amount;
}

/** The rows that add up to the total. */
export function receiptRows(quote: Quote): ReceiptRow[] {
  const { totals, discounts } = quote;
  const option = selectedOption(quote);
  return [
    { label: 'Subtotal', amount: totals.subtotal },
    ...(totals.promotion ? [{ label: 'Offer', amount: -totals.promotion }] : []),
    ...discounts
      .filter(({ amount }) => amount > 0)
      .map(({ title, amount }) => ({ label: title, amount: -amount })),
    ...(option ? [{ label: option.title, amount: totals.fulfillment }] : []),
    ...(totals.tax > 0 ? [{ label: 'Tax', amount: totals.tax }] : []),
  ];
}

export function includedTaxNote({ totals, currency }: Quote): string | undefined {
  return totals.includedTax > 0 ? `Includes ${priceTag(totals.includedTax, currency)} tax` : undefined;
}

/** Where the goods go or are collected. Digital goods have no such place. */
export function destinationOf(
  request: CheckoutRequest,
  quote: Quote,
): { label: string; lines: string[] } | undefined {
  const option = selectedOption(quote);
  if (option?.location) return { label: 'Pick up at', lines: addressLines(option.location) };
  if (!request.address || quote.lines.every((line) => line.digital)) return undefined;
  const name = request.address.name ?? nameOf(request.recipient) ?? nameOf(request.buyer);
  return { label: 'Deliver to', lines: addressLines({ ...request.address, name }) };
}

export function addressLines({
  name,
  company,
  lineOne,
  lineTwo,
  city,
  region,
  postalCode,
  country,
}: Address): string[] {
  const town = [city, region, postalCode].filter(Boolean).join(' ');
  return [name, company, lineOne, lineTwo, town, country].flatMap((line) => line || []);
}
