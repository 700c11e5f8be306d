import { z } from 'zod';
import { MAX_PRODUCT_ID_LENGTH } from '../../src/catalog/product.ts';
import {
  type Address,
  type CheckoutPatch,
  type Item,
  MAX_DISCOUNT_CODES,
  MAX_LINES,
  MAX_QUANTITY,
} from '../../src/checkout/checkout.ts';
import { DIGITAL_OPTION_ID } from '../../src/pricing/quote.ts';
import type { Authentication } from '../../workflows/messages.ts';
import type { Extras } from './extras.ts';
import type { Version } from './versions.ts';

/** What one field of a request adds to the command. */
export type Part = CheckoutPatch & { token?: string; authentication?: Authentication };

export type Field = z.ZodType<Part | undefined>;

const REASON_CODES = [
  'price_sensitivity',
  'shipping_cost',
  'shipping_speed',
  'product_fit',
  'trust_security',
  'returns_policy',
  'payment_options',
  'comparison',
  'timing_deferred',
];

const text = z.string().max(256);
const optionalText = text.nullish().transform((given) => given ?? undefined);
const email = z.email().max(256);

/** Cut before its entries are checked, so that an overlong list is refused quickly. */
function list<Entry>(entry: z.ZodType<Entry>, most: number, least = 0): z.ZodType<Entry[]> {
  const cut = (given: unknown): unknown => (Array.isArray(given) ? given.slice(0, most + 1) : given);
  return z.preprocess(cut, z.array(entry).min(least).max(most));
}

function keep(extras: Extras): Part {
  return { extras: { ...extras } };
}

export function items({ quantity }: Version, least: number): Field {
  const whole = z.int().min(1).max(MAX_QUANTITY);
  const item = z
    .object({
      id: z.string().min(1).max(MAX_PRODUCT_ID_LENGTH),
      quantity: {
        decimal: z.number().positive().max(MAX_QUANTITY),
        whole,
        whole_or_absent: whole.default(1),
      }[quantity],
    })
    .transform(({ id, quantity }): Item => ({
      productId: id,
      quantity: Math.ceil(quantity),
      fractionAsked: Number.isInteger(quantity) ? undefined : quantity,
    }));
  return list(item, MAX_LINES, least).transform((items) => ({ items }));
}

export function buyer({ buyerName }: Version): Field {
  const name = buyerName === 'first_and_last' ? text : optionalText;
  return z
    .object({
      first_name: name,
      last_name: name,
      full_name: optionalText,
      name: optionalText,
      email,
      phone_number: optionalText,
    })
    .transform((given) => ({
      buyer: {
        firstName: given.first_name,
        lastName: given.last_name,
        fullName: given.full_name ?? given.name,
        email: given.email,
        phone: given.phone_number,
      },
    }));
}

const address = z
  .object({
    name: text,
    company: optionalText,
    line_one: text,
    line_two: optionalText,
    city: text,
    state: text,
    country: text,
    postal_code: text,
    phone_number: optionalText,
  })
  .transform((given): { address: Address; phone?: string } => ({
    address: {
      name: given.name,
      company: given.company,
      lineOne: given.line_one,
      lineTwo: given.line_two,
      city: given.city,
      region: given.state,
      country: given.country,
      postalCode: given.postal_code,
    },
    phone: given.phone_number,
  }));

export function destination({ addressField }: Version): Field {
  if (addressField === 'fulfillment_address') {
    return address.transform(({ address, phone }) => ({ address, recipient: phone ? { phone } : undefined }));
  }
  return z
    .object({
      name: optionalText,
      phone_number: optionalText,
      email: email.optional(),
      address: address.optional(),
    })
    .transform(({ name, email, address, phone_number: phone = address?.phone }) => ({
      recipient: (name ?? phone ?? email) ? { fullName: name, phone, email } : undefined,
      address: address?.address,
    }));
}

export function selection({ selection, fulfillmentTypes }: Version): Field {
  if (selection === 'id') {
    return text.transform((id) => ({ fulfillmentOptionId: id === DIGITAL_OPTION_ID ? undefined : id }));
  }
  // Physical lines travel together, so `item_ids` decides nothing, whether it holds line ids or catalog ids.
  const choice = z.object({ option_id: text });
  const entry: z.ZodType<{ type: string; option_id: string }> =
    selection === 'flat'
      ? choice.extend({ type: z.enum(fulfillmentTypes) })
      : z
          .discriminatedUnion('type', [
            z.object({ type: z.literal('shipping'), shipping: choice }),
            z.object({ type: z.literal('digital'), digital: choice }),
          ])
          .transform((given) => ({
            type: given.type,
            ...('shipping' in given ? given.shipping : given.digital),
          }));
  return list(entry, MAX_LINES)
    .transform((all) => new Set(all.flatMap(({ type, option_id }) => (type === 'digital' ? [] : option_id))))
    .refine((ids) => ids.size <= 1, 'All physical items travel together, so choose one option for them')
    .transform(([id]) => ({ fulfillmentOptionId: id ?? null }));
}

export function currency(shopCurrency: string): Field {
  const message = `This shop sells in ${shopCurrency.toLowerCase()} only`;
  return z
    .string(message)
    .refine((given) => given.toUpperCase() === shopCurrency, message)
    .transform(() => ({}));
}

export const capabilities: Field = z
  .object({ interventions: z.object({ supported: list(text, 50).optional() }).optional() })
  .transform(({ interventions }) => keep({ interventions: interventions?.supported ?? [] }));

const codes = list(text, MAX_DISCOUNT_CODES);

export const coupons: Field = codes.transform((discountCodes) => ({ discountCodes }));

export const discounts: Field = z
  .object({ codes: codes.optional() })
  .transform((given) => ({ discountCodes: given.codes }));

export const orderNotes: Field = z
  .string()
  .max(5000)
  .transform((orderNotes) => keep({ orderNotes }));

export function attribution(usualTouchpoint: 'first' | 'last'): Field {
  return z
    .looseObject({ provider: text, touchpoint: z.enum(['first', 'last']).optional() })
    .transform((given) => keep({ [`${given.touchpoint ?? usualTouchpoint}Touch`]: given }));
}

export const intentTrace: Field = z
  .object({
    reason_code: text.transform((code) => (REASON_CODES.includes(code) ? code : 'other')),
    trace_summary: z.string().max(500).optional(),
    metadata: z.record(z.string(), z.unknown()).optional(),
  })
  .transform((intentTrace) => keep({ intentTrace }));

export function paymentData({ paymentOffer }: Version, handlerId: string): Field {
  const token = text.min(1);
  const billed = z.object({ billing_address: address.optional() });
  const paying: z.ZodType<z.output<typeof billed> & { token: string }> =
    paymentOffer === 'handlers'
      ? billed
          .extend({
            handler_id: z.literal(handlerId, `This shop is paid through the handler "${handlerId}" only`),
            instrument: z.object({ credential: z.object({ token }) }),
          })
          .transform((given) => ({ ...given, token: given.instrument.credential.token }))
      : billed.extend({ token, provider: z.literal('stripe') });
  return paying.transform((given) => ({
    token: given.token,
    billingAddress: given.billing_address?.address,
  }));
}

const proof = z
  .object({
    three_ds_cryptogram: text,
    electronic_commerce_indicator: text,
    transaction_id: text,
    version: text,
  })
  .transform((given) => ({
    cryptogram: given.three_ds_cryptogram,
    eci: given.electronic_commerce_indicator,
    transactionId: given.transaction_id,
    version: given.version,
  }));

export function authenticationResult({ passed, failed }: NonNullable<Version['threeDs']>): Field {
  return z
    .discriminatedUnion('outcome', [
      // The outcome alone is only the agent's word. The PSP checks the details.
      z.object({ outcome: z.enum(passed), outcome_details: proof }),
      z.object({ outcome: z.enum(failed) }),
    ])
    .transform((result): Part => ({
      authentication:
        'outcome_details' in result
          ? { kind: 'passed', proof: result.outcome_details }
          : { kind: 'failed', outcome: result.outcome },
    }));
}
