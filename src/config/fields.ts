import ms from 'ms';
import { z } from 'zod';
import { type Amount, MAX_AMOUNT, type Rate, WHOLE } from '../money/arithmetic.ts';
import { minorDigits, parseDecimal } from '../money/currency.ts';

function decimal(digits: number, most: number, message: string): z.ZodType<number> {
  return z.union([z.string(), z.number()], message).transform((given, context) => {
    const value = parseDecimal(String(given), digits);
    if (value !== undefined && value <= most) return value;
    context.addIssue(message);
    return z.NEVER;
  });
}

/** Written in major units, as on a price tag; read as minor units. */
export function money(currency: string): z.ZodType<Amount> {
  const digits = minorDigits(currency);
  return decimal(
    digits,
    MAX_AMOUNT,
    `Write an amount of ${currency} with at most ${digits} decimals, and no symbol`,
  );
}

export const percent: z.ZodType<Rate> = decimal(4, WHOLE, 'Write a percentage from 0 to 100, such as 7.25');

const DURATION = 'Write a duration with its unit, such as 30s, 15m, 6h or 3d';

/** Read as milliseconds. */
export const duration = z
  .string(DURATION)
  .regex(/^[1-9]\d* ?(ms|s|m|h|d)$/, DURATION)
  .transform((text) => ms(text as ms.StringValue));

/** Read as epoch milliseconds. A bare date is the start of that day in UTC. */
export const instant = z
  .union(
    [z.iso.datetime({ offset: true }), z.iso.date()],
    'Write a date such as 2030-01-31 or 2030-01-31T09:00:00Z',
  )
  .transform((text) => Date.parse(text));

export const webUrl = z.url({
  protocol: /^https?$/,
  error: 'Write a full URL, such as https://shop.example/terms',
});

/** It counts from the shop's folder. */
export const modulePath = z.string().regex(/\.m?[jt]s$/, 'Write the path of a module, such as ./backends.ts');

export function allDifferent<Item>(items: Item[], keyOf: (item: Item) => string): boolean {
  return new Set(items.map(keyOf)).size === items.length;
}
