import { z } from 'zod';
import { MAX_PRODUCT_ID_LENGTH } from '../../src/catalog/product.ts';
import {
  type Address,
  type CheckoutPatch,
  type CheckoutRequest,
  MAX_LINES,
  MAX_QUANTITY,
  type Person,
} from '../../src/checkout/checkout.ts';
import type { Authentication, Pay } from '../../workflows/messages.ts';

// Each schema reads a wire body into a command. Unknown fields are ignored.

const text = z.string().max(256);
const email = z.email().max(256);

const address = z
  .object({
    name: text,
    line_one: text,
    line_two: text.nullish(),
    city: text,
    state: text,
    country: text,
    postal_code: text,
  })
  .transform((given): Address => ({
    name: given.name,
    lineOne: given.line_one,
    lineTwo: given.line_two ?? undefined,
    city: given.city,
    region: given.state,
    country: given.country,
    postalCode: given.postal_code,
  }));

const buyer = z
  .object({ first_name: text, last_name: text, email, phone_number: text.nullish() })
  .transform((given): Person => ({
    firstName: given.first_name,
    lastName: given.last_name,
    email: given.email,
    phone: given.phone_number ?? undefined,
  }));

const items = z
  .array(z.unknown())
  .max(MAX_LINES)
  .pipe(
    z.array(
      z
        .object({
          id: z.string().min(1).max(MAX_PRODUCT_ID_LENGTH),
          quantity: z.int().min(1).max(MAX_QUANTITY),
        })
        .transform(({ id, quantity }) => ({ productId: id, quantity })),
    ),
  );

const fulfillmentDetails = z
  .object({
    name: text.optional(),
    phone_number: text.optional(),
    email: email.optional(),
    address: address.optional(),
  })
  .transform(({ name, phone_number, email, address }): Pick<CheckoutRequest, 'recipient' | 'address'> => ({
    recipient: (name ?? phone_number ?? email) ? { fullName: name, phone: phone_number, email } : undefined,
    address,
  }));

const choice = z.object({ option_id: text, item_ids: z.array(z.string()) });

const selectedOptionId = z
  .array(
    z.discriminatedUnion('type', [
      z.object({ type: z.literal('shipping'), shipping: choice }),
      z.object({ type: z.literal('digital'), digital: choice }),
    ]),
  )
  .transform((selected) => [
    ...new Set(selected.flatMap((each) => ('shipping' in each ? each.shipping.option_id : []))),
  ])
  .refine((ids) => ids.length <= 1, 'All physical items ship together, so choose one shipping option')
  .transform(([id]) => id ?? null);

const proof = z.object({
  three_ds_cryptogram: text,
  electronic_commerce_indicator: text,
  transaction_id: text,
  version: text,
});

const authenticationResult = z
  .discriminatedUnion('outcome', [
    // The outcome alone is only the agent's word. The PSP checks the details.
    z.object({ outcome: z.enum(['authenticated', 'attempt']), outcome_details: proof }),
    z.object({ outcome: z.enum(['failed', 'rejected', 'unavailable']) }),
  ])
  .transform((result): Authentication => {
    if (!('outcome_details' in result)) return { kind: 'failed', outcome: result.outcome };
    const { three_ds_cryptogram, electronic_commerce_indicator, transaction_id, version } =
      result.outcome_details;
    return {
      kind: 'passed',
      proof: {
        cryptogram: three_ds_cryptogram,
        eci: electronic_commerce_indicator,
        transactionId: transaction_id,
        version,
      },
    };
  });

export const createRequest: z.ZodType<CheckoutRequest> = z
  .object({
    items: items.refine((given) => given.length > 0, 'At least one item is needed'),
    buyer: buyer.optional(),
    fulfillment_details: fulfillmentDetails.optional(),
  })
  .transform(({ fulfillment_details, ...rest }) => ({
    ...rest,
    ...fulfillment_details,
    preselectShipping: true,
  }));

export const updateRequest: z.ZodType<CheckoutPatch> = z
  .object({
    items: items.optional(),
    buyer: buyer.optional(),
    fulfillment_details: fulfillmentDetails.optional(),
    selected_fulfillment_options: selectedOptionId.optional(),
  })
  .transform(({ fulfillment_details, selected_fulfillment_options, ...rest }) => ({
    ...rest,
    ...fulfillment_details,
    fulfillmentOptionId: selected_fulfillment_options,
  }));

export const completeRequest: z.ZodType<Pay & { authentication?: Authentication }> = z
  .object({
    buyer: buyer.optional(),
    payment_data: z.object({
      token: text.min(1),
      provider: z.literal('stripe'),
      billing_address: address.optional(),
    }),
    authentication_result: authenticationResult.optional(),
  })
  .transform(({ buyer, payment_data, authentication_result }) => ({
    token: payment_data.token,
    patch: { buyer, billingAddress: payment_data.billing_address },
    authentication: authentication_result,
  }));

export const cancelRequest: z.ZodType<Pick<CheckoutPatch, 'extras'>> = z
  .object({ intent_trace: z.object({ reason_code: text }).optional() })
  .transform(({ intent_trace }) => ({ extras: intent_trace && { intentTrace: intent_trace } }));
