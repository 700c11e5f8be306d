import { z } from 'zod';
import { allDifferent } from '../config/fields.ts';
import { type Amount, MAX_AMOUNT } from '../money/arithmetic.ts';
import { minorDigits, parseDecimal } from '../money/currency.ts';
import { countryCode } from '../pricing/places.ts';
import { DIGITAL_OPTION_ID } from '../pricing/quote.ts';
import type {
  OrderAnswer,
  OrderQuestion,
  ShippingAnswer,
  ShippingQuestion,
  StockAnswer,
  StockQuestion,
  TaxAnswer,
  TaxQuestion,
} from './interfaces.ts';
import type { SystemName } from './settings.ts';

const MAX_OPTIONS = 100;

export interface Questions {
  stock: StockQuestion;
  shipping: ShippingQuestion;
  tax: TaxQuestion;
  orders: OrderQuestion;
}

/** Each system's answer once it has been checked, with every amount in minor units. */
export interface Answers {
  stock: StockAnswer<Amount>;
  shipping: ShippingAnswer<Amount>;
  tax: TaxAnswer<Amount>;
  orders: OrderAnswer;
}

/** "499" could be 4.99 or 499.00, so it is neither. */
function minorUnitsOf(given: unknown, digits: number): unknown {
  if (typeof given !== 'string') return given;
  return digits === 0 || given === '0' || given.includes('.') ? parseDecimal(given, digits) : undefined;
}

function amount(currency: string, most = MAX_AMOUNT): z.ZodType<Amount> {
  const error = `Expected ${currency} as an integer in minor units, or as a string in major units with a decimal point`;
  return z.preprocess(
    (given) => minorUnitsOf(given, minorDigits(currency)),
    z.int({ error }).min(0, 'Expected no less than zero').max(most, `Expected at most ${most} minor units`),
  );
}

/** Many serializers write what they do not know as null. */
function optional<Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return schema.nullish().transform((value) => value ?? undefined);
}

const text = z.string().min(1).max(500);
const note = optional(z.string().max(500));

function stock({ currency, items }: StockQuestion): z.ZodType<Answers['stock']> {
  // Strict, because a misspelt `price` would otherwise leave the catalog's in force.
  const item = z.strictObject({
    productId: z.string(),
    price: amount(currency).optional(),
    stock: z.union([z.int32(), z.literal('untracked')], 'Expected a whole number, or "untracked"'),
  });
  const answersEach = (answered: { productId: string }[]): boolean => {
    const ids = new Set(answered.map(({ productId }) => productId));
    return answered.length === items.length && items.every(({ productId }) => ids.has(productId));
  };
  return z.object({ items: z.array(item).refine(answersEach, 'Expected each item that was asked, once') });
}

function shipping({ currency }: ShippingQuestion): z.ZodType<Answers['shipping']> {
  const day = z.int().min(0).max(365);
  const location = z.object({
    name: note,
    lineOne: text,
    lineTwo: note,
    city: text,
    region: note,
    postalCode: note,
    country: text.refine((name) => !!countryCode(name), 'Expected an ISO 3166 country code'),
  });
  const option = z
    .object({
      id: text.refine((id) => id !== DIGITAL_OPTION_ID, 'This id is kept for digital goods'),
      type: optional(z.enum(['shipping', 'pickup', 'local_delivery'])),
      title: text,
      description: note,
      carrier: note,
      price: amount(currency),
      days: optional(
        z.tuple([day, day]).refine(([least, most]) => least <= most, 'Expected the fewest first'),
      ),
      location: optional(location),
    })
    .refine(
      (each) => (each.type === 'pickup') === !!each.location,
      'Pickup, and only pickup, has a location',
    );
  return z.object({
    options: z
      .array(option)
      .max(MAX_OPTIONS)
      .refine((options) => allDifferent(options, ({ id }) => id), 'Expected each id once'),
  });
}

/** A tax above the amount that it is on is a slip of units, not a rate. */
function tax({ currency, lines, shipping }: TaxQuestion, given: unknown): z.ZodType<Answers['tax']> {
  if (typeof given === 'object' && given && 'needs' in given && given.needs)
    return z.object({ needs: z.enum(['country', 'region', 'postalCode', 'city', 'lineOne']) });
  return z.object({
    lines: z
      .array(amount(currency))
      .length(lines.length, `Expected ${lines.length}, one for each line`)
      .refine(
        (taxes) => taxes.every((each, index) => each <= (lines[index]?.amount ?? Infinity)),
        'Expected no tax above the amount of its line',
      ),
    shipping: amount(currency, shipping),
  });
}

function orders(): z.ZodType<Answers['orders']> {
  return z.discriminatedUnion('status', [
    z.object({ status: z.literal('accepted') }),
    z.object({ status: z.literal('rejected'), reason: text }),
  ]);
}

/** What would be a sensible answer to a question. */
export const ANSWER_SCHEMAS: {
  [Name in SystemName]: (question: Questions[Name], given: unknown) => z.ZodType<Answers[Name]>;
} = { stock, shipping, tax, orders };
