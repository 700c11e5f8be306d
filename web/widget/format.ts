import { config } from './config.ts';

/** Formats the exact decimal that the shop sent, with every digit that it has. */
export function priceTag(amount: string): string {
  const digits = amount.split('.')[1]?.length ?? 0;
  const options = { currency: config.currency, minimumFractionDigits: digits, maximumFractionDigits: digits };
  return new Intl.NumberFormat('en', { style: 'currency', ...options }).format(amount as `${number}`);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
