import { z } from 'zod';
import type { Address } from '../checkout/checkout.ts';
import type { Amount, Rate } from '../money/arithmetic.ts';
import { type Area, countryCode, regionCode } from '../pricing/places.ts';
import { DIGITAL_OPTION_ID } from '../pricing/quote.ts';
import { EXEMPT_CLASS, STANDARD_CLASS } from '../pricing/tax.ts';
import type { PromotionRules } from '../promotions/settings.ts';
import type { SystemSources } from '../systems/settings.ts';
import { allDifferent, instant, money, percent } from './fields.ts';

export interface TaxRate extends Area {
  class: string;
  percent: Rate;
  /** Whether shipping is taxed here. Read from the standard class only. */
  shipping: boolean;
}

export interface TaxRules {
  included: boolean;
  rates: TaxRate[];
}

export interface ShippingMethod {
  id: string;
  type: 'shipping' | 'pickup' | 'local_delivery';
  title: string;
  description?: string;
  carrier?: string;
  days?: [number, number];
  to?: Area[];
  location?: Address;
  /** The first band that fits sets the price. When none fits, the method is not offered. */
  bands: { upToGrams?: number; upToValue?: Amount; price: Amount }[];
  freeFrom?: Amount;
}

export interface ShippingRules {
  options: ShippingMethod[];
  notServed: Area[];
}

export type DiscountCode = {
  code: string;
  title?: string;
  minimum?: Amount;
  startsAt?: number;
  endsAt?: number;
  maxUses?: number;
} & ({ type: 'percent'; percent: Rate } | { type: 'fixed'; amount: Amount } | { type: 'free_shipping' });

export interface PricingRules {
  currency: string;
  tax: TaxRules;
  shipping: ShippingRules;
  discounts: DiscountCode[];
  /** The shop's own systems, which answer in place of the rules above. */
  systems?: SystemSources;
  promotions: PromotionRules;
}

export const country = z
  .string()
  .refine((code) => countryCode(code) === code, 'Write an upper-case ISO 3166 country code, such as US');

const postcode = z
  .string('Write postcodes in quotes, so that leading zeros stay')
  .regex(/^[a-z\d][a-z\d -]*\*?$/i, 'Write a postcode, or the start of one followed by *');

const areaFields = { country, region: z.string().optional(), postcodes: z.array(postcode).min(1).optional() };

function withKnownRegion<Shape extends Area>(schema: z.ZodType<Shape>): z.ZodType<Shape> {
  return schema.refine(
    ({ country, region }) => region === undefined || regionCode(country, region) === region,
    {
      path: ['region'],
      error: "Write an upper-case ISO 3166-2 code of this country's, such as CA for California",
    },
  );
}

const area = withKnownRegion(z.strictObject(areaFields));

export const taxSchema: z.ZodType<TaxRules> = z.strictObject({
  included: z.boolean().default(false),
  rates: z
    .array(
      withKnownRegion(
        z.strictObject({
          ...areaFields,
          class: z
            .string()
            .refine((name) => name !== EXEMPT_CLASS, 'The class exempt is never taxed, and takes no rate')
            .default(STANDARD_CLASS),
          percent,
          shipping: z.boolean().default(false),
        }),
      ),
    )
    .refine(
      (rates) =>
        allDifferent(rates, (rate) =>
          JSON.stringify([rate.country, rate.region, rate.postcodes, rate.class]),
        ),
      'Two rates cover the same area and class. Rates do not add up: write one with their sum',
    ),
});

const location = withKnownRegion(
  z.strictObject({
    name: z.string(),
    lineOne: z.string(),
    lineTwo: z.string().optional(),
    city: z.string(),
    region: z.string().optional(),
    postalCode: postcode,
    country,
  }),
);

function areAllReachable(bands: ShippingMethod['bands']): boolean {
  return bands.every(({ upToGrams = Infinity, upToValue = Infinity }, index) =>
    bands
      .slice(0, index)
      .every(
        (earlier) =>
          (earlier.upToGrams ?? Infinity) < upToGrams || (earlier.upToValue ?? Infinity) < upToValue,
      ),
  );
}

export function shippingSchema(currency: string): z.ZodType<ShippingRules> {
  const amount = money(currency);
  const band = z.strictObject({
    upToGrams: z.int().positive().optional(),
    upToValue: amount.optional(),
    price: amount,
  });
  const method = z
    .strictObject({
      id: z
        .string()
        .min(1)
        .refine((id) => id !== DIGITAL_OPTION_ID, `The id ${DIGITAL_OPTION_ID} is kept for digital goods`),
      type: z.enum(['shipping', 'pickup', 'local_delivery']).default('shipping'),
      title: z.string().min(1),
      description: z.string().optional(),
      carrier: z.string().optional(),
      days: z
        .tuple([z.int().min(0), z.int().max(365)])
        .refine(([least, most]) => least <= most, 'Write the fewest days first')
        .optional(),
      to: z.array(area).min(1).optional(),
      location: location.optional(),
      price: amount.optional(),
      bands: z
        .array(band)
        .min(1)
        .refine(areAllReachable, 'A band is hidden by a wider one before it: list the smallest first')
        .optional(),
      freeFrom: amount.optional(),
    })
    .refine(
      ({ price, bands }) => (price === undefined) !== (bands === undefined),
      'Give either price or bands',
    )
    .refine(
      ({ type, location }) => (type === 'pickup') === !!location,
      'Pickup, and only pickup, has a location',
    )
    .transform(({ price = 0, bands = [{ price }], ...rest }) => ({ ...rest, bands }));

  return z.strictObject({
    options: z
      .array(method)
      .refine((options) => allDifferent(options, ({ id }) => id), 'Each option needs an id of its own'),
    notServed: z.array(area).default([]),
  });
}

export function discountsSchema(currency: string): z.ZodType<DiscountCode[]> {
  const terms = z.strictObject({
    code: z.string().trim().min(1),
    title: z.string().optional(),
    minimum: money(currency).optional(),
    startsAt: instant.optional(),
    endsAt: instant.optional(),
    maxUses: z.int().positive().optional(),
  });
  const discount = z.discriminatedUnion('type', [
    terms.extend({ type: z.literal('percent'), percent }),
    terms.extend({ type: z.literal('fixed'), amount: money(currency) }),
    terms.extend({ type: z.literal('free_shipping') }),
  ]);
  return z
    .array(
      discount.refine(({ startsAt = -Infinity, endsAt = Infinity }) => startsAt < endsAt, {
        path: ['endsAt'],
        error: 'It must end after it starts',
      }),
    )
    .refine(
      (discounts) => allDifferent(discounts, ({ code }) => code.toUpperCase()),
      'Codes match in any letter case, so each must differ by more than that',
    );
}
