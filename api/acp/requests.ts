import { z } from 'zod';
import { applyPatch, type CheckoutRequest } from '../../src/checkout/checkout.ts';
import { validate } from '../../src/http/body.ts';
import { refuseForeignFields } from './foreign-fields.ts';
import * as field from './request-fields.ts';
import type { Field, Part } from './request-fields.ts';
import type { Write } from './results.ts';
import type { Version } from './versions.ts';

export type Body = Write | 'cart';

/** What a request is checked against, beside its version. */
export interface Terms {
  currency: string;
  handlerId: string;
}

type Fields = Record<string, Field | false | undefined>;

/** Reads wire bodies into commands. Fields that no version knows are ignored. */
export class Requests {
  private readonly schemas = new Map<Version, Record<Body, z.ZodType<Part>>>();

  constructor(private readonly terms: Terms) {}

  read(body: Body, version: Version, input: unknown): Part {
    refuseForeignFields(input, version);
    return validate(this.schemaOf(body, version), input);
  }

  readNew(body: 'create' | 'cart', version: Version, input: unknown): CheckoutRequest {
    return applyPatch({ items: [], preselectShipping: true }, this.read(body, version, input));
  }

  schemaOf(body: Body, version: Version): z.ZodType<Part> {
    const schemas = this.schemas.get(version) ?? schemasOf(version, this.terms);
    this.schemas.set(version, schemas);
    return schemas[body];
  }
}

export function selectionField({ selection }: Version): string {
  return selection === 'id' ? 'fulfillment_option_id' : 'selected_fulfillment_options';
}

function schemasOf(version: Version, terms: Terms): Record<Body, z.ZodType<Part>> {
  const { itemsField, addressField, threeDs, hasDiscounts } = version;
  const negotiates = version.paymentOffer === 'handlers';
  const someItems = { [itemsField]: field.items(version, 1) };
  const buyer = field.buyer(version);
  const order_notes = version.hasOrderNotes && field.orderNotes;
  const details: Fields = {
    buyer,
    [addressField]: field.destination(version),
    [selectionField(version)]: field.selection(version),
    // `coupons` is the older name, so `discounts` comes after it and wins.
    coupons: hasDiscounts && field.coupons,
    discounts: hasDiscounts && field.discounts,
    order_notes,
  };
  return {
    create: bodyOf(
      {
        ...someItems,
        currency: negotiates && field.currency(terms.currency),
        capabilities: negotiates && field.capabilities,
      },
      { ...details, affiliate_attribution: field.attribution('first') },
    ),
    update: bodyOf({}, { [itemsField]: field.items(version, 0), ...details }),
    complete: bodyOf(
      { payment_data: field.paymentData(version, terms.handlerId) },
      {
        buyer,
        authentication_result: threeDs && field.authenticationResult(threeDs),
        affiliate_attribution: field.attribution('last'),
        order_notes,
      },
    ),
    cancel: bodyOf({}, { intent_trace: field.intentTrace }),
    cart: bodyOf(someItems, { buyer }),
  };
}

function bodyOf(required: Fields, optional: Fields): z.ZodType<Part> {
  const objectOf = (fields: Fields): z.ZodObject<Record<string, Field>> =>
    z.object(
      Object.fromEntries(Object.entries(fields).flatMap(([name, each]) => (each ? [[name, each]] : []))),
    );
  return objectOf(required)
    .required()
    .extend(objectOf(optional).partial().shape)
    .transform((parts) => Object.values(parts).reduce<Part>(joined, {}));
}

function joined(whole: Part, part: Part = {}): Part {
  const given = Object.entries(part).filter(([, value]) => value !== undefined);
  const extras = part.extras ? { ...whole.extras, ...part.extras } : whole.extras;
  return { ...whole, ...Object.fromEntries(given), extras };
}
