import { z } from 'zod';
import type { CheckoutPatch, CheckoutRequest } from '../../src/checkout/checkout.ts';
import type { Shop } from '../../src/config/shop.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { listOf, text } from './fields.ts';
import { handlersOf } from './payment-handler.ts';
import { postalAddressSchema, readAddress } from './people.ts';
import type { Version } from './versions.ts';

const MAX_INSTRUMENTS = 10;
const CARD_CREDENTIALS = ['card', 'pan', 'network_token'];
const CARD_NUMBER = /^(\d[ -]?){12,19}$/;

const credential = z
  .looseObject({ type: text.optional(), token: z.string().min(1).max(8192).optional() })
  .refine(
    ({ type = '', token = '', number }) =>
      !CARD_CREDENTIALS.includes(type) && number === undefined && !CARD_NUMBER.test(token),
    'Card numbers are not accepted. Send a token from the payment provider',
  );

const card = z
  .object({ brand: text, last_digits: z.string().max(4), expiry_month: z.int(), expiry_year: z.int() })
  .partial();

export const instrumentSchema = card.extend({
  id: text.optional(),
  handler_id: text,
  type: text.default('card'),
  selected: z.boolean().optional(),
  display: card.optional(),
  billing_address: postalAddressSchema.optional(),
  credential: credential.optional(),
});

export const paymentSchema = z
  .object({ instruments: listOf(instrumentSchema, MAX_INSTRUMENTS), selected_instrument_id: text })
  .partial();

type Payment = z.output<typeof paymentSchema>;
type Instrument = z.output<typeof instrumentSchema>;

/** What may be shown again of an instrument. Kept in `extras`, which a credential never enters. */
type Shown = Pick<Instrument, 'handler_id' | 'type' | 'selected' | 'display'> & { id: string };

function chosenIn({ instruments = [], selected_instrument_id: id }: Payment): Instrument[] {
  if (instruments.length === 1) return instruments;
  return instruments.filter((each) => each.selected || (id !== undefined && each.id === id));
}

export function readInstruments(payment: Payment = {}): Pick<CheckoutPatch, 'billingAddress' | 'extras'> {
  const [chosen] = chosenIn(payment);
  const shown = payment.instruments?.map((each, index): Shown => {
    const {
      id = `instrument_${index + 1}`,
      handler_id,
      type,
      brand,
      last_digits,
      expiry_month,
      expiry_year,
    } = each;
    const display = each.display ?? (brand ? { brand, last_digits, expiry_month, expiry_year } : undefined);
    return { id, handler_id, type, selected: each === chosen, display };
  });
  return {
    billingAddress: chosen?.billing_address && readAddress(chosen.billing_address),
    extras: { ucpInstruments: shown ?? null },
  };
}

/** `path` is where the caller put the payment. */
export function tokenIn(payment: Payment, { payments }: Shop, path: string): string {
  const refuse = (code: string, message: string): never => {
    throw new HttpError(400, code, `${path}: ${message}`, { param: path });
  };
  const [chosen, another] = chosenIn(payment);
  if (!chosen || another) return refuse('missing', 'Send one instrument, or mark exactly one as selected');
  if (chosen.handler_id !== payments.provider) {
    refuse('invalid', `The only handler_id here is ${payments.provider}`);
  }
  return chosen.credential?.token ?? refuse('missing', 'The instrument needs a credential with a token');
}

export function paymentOf({ extras }: CheckoutRequest, shop: Shop, version: Version): object {
  const shown = (extras?.ucpInstruments ?? []) as Shown[];
  if (!version.firstRequestShape) return { instruments: shown };
  const cards = shown.filter(({ type, display }) => type === 'card' && display?.brand && display.last_digits);
  return {
    handlers: handlersOf(shop, version),
    instruments: cards.map(({ id, handler_id, type, display }) => ({ id, handler_id, type, ...display })),
    selected_instrument_id: cards.find(({ selected }) => selected)?.id,
  };
}
