import type { ShopConfig } from '../config/shop-schema.ts';
import type { Amount } from '../money/arithmetic.ts';
import { minorDigits } from '../money/currency.ts';

/** Roughly how many units make a dollar, as a power of ten. It sizes thresholds, and converts no money. */
const MAGNITUDES: [scale: number, currencies: string][] = [
  [10, 'BRL CNY CZK DKK HKD MAD MXN NOK SAR SEK TWD UAH ZAR'],
  [100, 'BDT EGP HUF INR ISK JPY KES LKR PHP PKR RSD RUB THB TRY'],
  [1000, 'ARS CLP COP CRC KRW KZT NGN TZS UGX XAF XOF'],
  [10_000, 'IDR LAK PYG UZS VND'],
];

export type Currency = Pick<ShopConfig, 'currency' | 'risk'>;

export function scaleOf({ currency, risk }: Currency): number {
  return risk.amountScale ?? MAGNITUDES.find(([, codes]) => codes.includes(currency))?.[0] ?? 1;
}

export function inMajorUnits(amount: Amount, currency: string): number {
  return amount / 10 ** minorDigits(currency);
}
