import { z } from 'zod';
import type { CheckoutPatch, CheckoutRequest } from '../../src/checkout/checkout.ts';
import type { Shop } from '../../src/config/shop.ts';
import { HttpError } from '../../src/http/http-error.ts';
import type { Pay } from '../../workflows/messages.ts';
import { basketSchema, readBasket, unread } from './basket.ts';
import { CONSENT, FULFILLMENT, has, type Terms } from './capabilities.ts';
import { consentSchema, readConsent } from './consent.ts';
import { BusinessFailure } from './errors.ts';
import { text } from './fields.ts';
import { fulfillmentSchema, METHOD_PATH, readFulfillment } from './fulfillment.ts';
import { instrumentSchema, paymentSchema, readInstruments, tokenIn } from './payment.ts';
import { buyerSchema } from './people.ts';
import type { Version } from './versions.ts';

const checkoutFields = basketSchema.extend({
  fulfillment: fulfillmentSchema.optional(),
  payment: paymentSchema.optional(),
});

type Consenting = { buyer?: { consent?: z.output<ReturnType<typeof consentSchema>> } };
export type CheckoutInput = z.output<typeof checkoutFields> &
  Consenting & { currency?: string; cart_id?: string };
export type CompleteInput = Consenting & {
  payment?: z.output<typeof paymentSchema>;
  payment_data?: z.output<typeof instrumentSchema>;
};

export function updateSchema(version: Version): z.ZodObject & z.ZodType<CheckoutInput> {
  return checkoutFields.extend({
    buyer: buyerSchema.extend({ consent: consentSchema(version).optional() }).optional(),
    ...(version.firstRequestShape && { currency: text }),
  }) as z.ZodObject & z.ZodType<CheckoutInput>;
}

export function createSchema(version: Version): z.ZodType<CheckoutInput> {
  if (!version.browsing) return updateSchema(version);
  const line_items = basketSchema.shape.line_items.default([]);
  return updateSchema(version).extend({
    line_items,
    cart_id: text.optional(),
  }) as z.ZodType as z.ZodType<CheckoutInput>;
}

export function completeSchema(version: Version): z.ZodType<CompleteInput> {
  return z.object({
    payment: version.firstRequestShape ? paymentSchema.optional() : paymentSchema,
    ...(version.firstRequestShape && { payment_data: instrumentSchema.optional() }),
    ...(version.consent === 'purposes' && {
      buyer: z.object({ consent: consentSchema(version).optional() }).optional(),
    }),
    signals: unread,
  }) as z.ZodType<CompleteInput>;
}

export function checkCurrency({ currency }: CheckoutInput, shop: Shop): void {
  if (currency === undefined || currency.toUpperCase() === shop.currency) return;
  throw new HttpError(400, 'invalid', `$.currency: This shop sells in ${shop.currency}`, {
    param: '$.currency',
  });
}

/** `earlier` gives the checkout as it is. It is asked only when a destination is selected without being sent. */
export async function readCheckout(
  input: CheckoutInput,
  shop: Shop,
  terms: Terms,
  earlier?: () => Promise<CheckoutRequest>,
): Promise<CheckoutPatch> {
  const fulfillment = has(terms, FULFILLMENT)
    ? (readFulfillment(input.fulfillment, shop) ??
      readFulfillment(input.fulfillment, shop, await earlier?.()))
    : { preselectShipping: true };
  if (!fulfillment) {
    const path = `${METHOD_PATH}.selected_destination_id`;
    throw new BusinessFailure(400, 'invalid', 'This method has no such destination.', path);
  }
  const { billingAddress = null, extras } = readInstruments(input.payment);
  return {
    ...readBasket(input, terms),
    ...fulfillment,
    billingAddress,
    extras: { ...fulfillment.extras, ...extras, ...consentIn(input, terms) },
  };
}

export function readPay(input: CompleteInput, shop: Shop, terms: Terms): Pay {
  const { payment_data } = input;
  const payment = payment_data ? { instruments: [payment_data] } : (input.payment ?? {});
  const isFirstShape = terms.version.firstRequestShape && !input.payment;
  const token = tokenIn(
    payment,
    shop,
    payment_data || isFirstShape ? '$.payment_data' : '$.payment.instruments',
  );
  const { billingAddress, extras } = readInstruments(payment);
  const consent = input.buyer?.consent && consentIn(input, terms);
  return { token, patch: { billingAddress, extras: { ...extras, ...consent } } };
}

function consentIn({ buyer }: Consenting, terms: Terms): Record<string, unknown> {
  return has(terms, CONSENT) ? readConsent(buyer?.consent, terms.version) : {};
}
