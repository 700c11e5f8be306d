import {
  applyPatch,
  type Checkout,
  type CheckoutPatch,
  type CheckoutRequest,
} from '../../src/checkout/checkout.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { checkOutCart } from '../cart-checkout.ts';
import type { Result } from '../checkouts.ts';
import { showSuggestions } from '../suggestions.ts';
import { checkSameId, refusalOf } from './basket.ts';
import { CHECKOUT } from './capabilities.ts';
import {
  checkCurrency,
  type CheckoutInput,
  completeSchema,
  createSchema,
  readCheckout,
  readPay,
  updateSchema,
} from './checkout-requests.ts';
import { checkoutOf } from './checkout-view.ts';
import { BusinessFailure, keyConflict, notFound } from './errors.ts';
import { errorMessage, type Message } from './messages.ts';
import { type Answer, type Call, operation } from './operation.ts';

const PATH = '/checkout-sessions';

export const createCheckout = operation({
  name: 'create_checkout',
  description: 'Open a checkout. Its messages say what it still needs.',
  capability: CHECKOUT,
  route: ['post', PATH],
  argument: 'checkout',
  writes: true,
  schema: createSchema,
  async run(call) {
    const { api, input, terms, origin, idempotency } = call;
    if (input.cart_id !== undefined) return fromCart(call, input.cart_id);
    if (input.line_items.length === 0) {
      throw new HttpError(400, 'missing', '$.line_items: At least one is needed', { param: '$.line_items' });
    }
    checkCurrency(input, api.shop);
    const request = requestFrom(await readCheckout(input, api.shop, terms));
    const result = await api.checkouts.create(origin, request, idempotency);
    if (result.kind === 'finished') throw keyConflict();
    return { ...answerTo(call, result), status: 201 };
  },
});

export const getCheckout = operation({
  name: 'get_checkout',
  description: 'Read a checkout.',
  capability: CHECKOUT,
  route: ['get', `${PATH}/:id`],
  run: async (call) => answerWith(call, await current(call)),
});

export const updateCheckout = operation({
  name: 'update_checkout',
  description: 'Replace a checkout. Send everything: what is left out is cleared.',
  capability: CHECKOUT,
  route: ['put', `${PATH}/:id`],
  argument: 'checkout',
  writes: true,
  schema: updateSchema,
  run(call: Call<CheckoutInput>) {
    const { api, input, terms, ref } = call;
    checkSameId(input, ref.id);
    checkCurrency(input, api.shop);
    return change(call, () =>
      readCheckout(input, api.shop, terms, async () => (await current(call)).request),
    );
  },
});

export const completeCheckout = operation({
  name: 'complete_checkout',
  description: "Pay for a checkout with the payment provider's token, and place the order.",
  capability: CHECKOUT,
  route: ['post', `${PATH}/:id/complete`],
  argument: 'checkout',
  writes: true,
  schema: completeSchema,
  async run(call) {
    const { api, input, terms, ref, idempotency } = call;
    const result = await api.checkouts.complete(ref, readPay(input, api.shop, terms), idempotency);
    // The buyer may have finished at continue_url first. The agent then learns of that order.
    const isPaid = result.kind === 'in_progress' || (result.kind === 'finished' && result.checkout.order);
    return isPaid ? answerWith(call, result.checkout) : answerTo(call, result);
  },
});

export const cancelCheckout = operation({
  name: 'cancel_checkout',
  description: 'Cancel a checkout that is still open.',
  capability: CHECKOUT,
  route: ['post', `${PATH}/:id/cancel`],
  writes: true,
  run: async (call) => answerTo(call, await call.api.checkouts.cancel(call.ref, {}, call.idempotency)),
});

/** From April, a change that cannot be made is answered with the checkout as it still is. */
export async function change(call: Call<unknown>, patchOf: () => Promise<CheckoutPatch>): Promise<Answer> {
  try {
    return answerTo(call, await call.api.checkouts.update(call.ref, await patchOf(), call.idempotency));
  } catch (error) {
    if (!(error instanceof BusinessFailure && call.terms.version.errorEnvelope)) throw error;
    return answerWith(
      call,
      await current(call),
      errorMessage(error.code, error.message, error.details.param),
    );
  }
}

export async function current({ api, ref }: Call<unknown>): Promise<Checkout> {
  const checkout = await api.checkouts.get(ref);
  if (!checkout) throw notFound('checkout');
  return checkout;
}

export function requestFrom(patch: CheckoutPatch): CheckoutRequest {
  return applyPatch({ items: [] }, patch);
}

/** The cart's contents win over the same fields of the request. */
async function fromCart(call: Call<CheckoutInput>, id: string): Promise<Answer> {
  const { api, input, terms, origin } = call;
  const cart = await api.carts.get({ id, caller: origin.caller });
  if (!cart) throw notFound('cart', 200);
  const request = requestFrom(await readCheckout({ ...input, line_items: [] }, api.shop, terms));
  const result = await checkOutCart(api, cart, applyPatch(request, cart.request), origin);
  if (result.kind === 'finished') return answerWith(call, result.checkout);
  const isNew = result.kind === 'ok' && result.checkout.id !== cart.handover?.checkoutId;
  return { ...answerTo(call, result), status: isNew ? 201 : 200 };
}

function answerTo(call: Call<unknown>, result: Result): Answer {
  switch (result.kind) {
    case 'ok':
    case 'authentication_needed':
      return answerWith(call, result.checkout);
    case 'in_progress': {
      const content = 'A payment is in progress, so nothing was changed. Read this checkout again shortly.';
      return answerWith(call, result.checkout, errorMessage('complete_in_progress', content));
    }
    case 'finished':
      throw new HttpError(409, 'invalid_state', `This checkout is already ${result.checkout.status}.`);
    case 'refused':
      throw refusalOf(result.refusal);
    case 'conflict':
      throw keyConflict();
    case 'not_found':
      throw notFound('checkout');
  }
}

function answerWith({ api, terms }: Call<unknown>, checkout: Checkout, ...messages: Message[]): Answer {
  const metadata = showSuggestions(api, checkout);
  return { body: { ...checkoutOf(checkout, api.shop, terms, messages), metadata }, checkoutId: checkout.id };
}
