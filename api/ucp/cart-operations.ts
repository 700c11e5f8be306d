import type { Cart } from '../../src/carts/cart.ts';
import type { CartResult } from '../../src/carts/carts.ts';
import { basketOf, basketSchema, checkSameId, readBasket, refusalOf } from './basket.ts';
import { CART, envelopeOf } from './capabilities.ts';
import { requestFrom } from './checkout-operations.ts';
import { keyConflict, notFound } from './errors.ts';
import { errorMessage, type Message, priceMessages, problemMessage } from './messages.ts';
import { type Answer, type Call, operation } from './operation.ts';

export const cartOperations = [
  operation({
    name: 'create_cart',
    description: 'Start a cart. It reserves nothing, and its totals are estimates.',
    capability: CART,
    route: ['post', '/carts'],
    argument: 'cart',
    writes: true,
    schema: () => basketSchema,
    async run(call) {
      const { api, input, terms, origin, idempotency } = call;
      const result = await api.carts.create(origin, requestFrom(readBasket(input, terms)), idempotency);
      return { ...answerTo(call, result), status: 201 };
    },
  }),
  operation({
    name: 'get_cart',
    description: "Read a cart at today's prices.",
    capability: CART,
    route: ['get', '/carts/:id'],
    run: async (call) => answerWith(call, await call.api.carts.get(call.ref)),
  }),
  operation({
    name: 'update_cart',
    description: 'Replace a cart. Send everything: what is left out is cleared.',
    capability: CART,
    route: ['put', '/carts/:id'],
    argument: 'cart',
    writes: true,
    schema: () => basketSchema,
    async run(call) {
      const { api, input, terms, ref, idempotency } = call;
      checkSameId(input, ref.id);
      const result = await api.carts.replace(ref, requestFrom(readBasket(input, terms)), idempotency);
      if (result.kind !== 'refused') return answerTo(call, result);
      const { code, message, details } = refusalOf(result.refusal);
      return answerWith(call, await api.carts.get(ref), errorMessage(code, message, details.param));
    },
  }),
  operation({
    name: 'cancel_cart',
    description: 'Discard a cart.',
    capability: CART,
    route: ['post', '/carts/:id/cancel'],
    writes: true,
    run: async (call) => answerTo(call, await call.api.carts.cancel(call.ref, call.idempotency)),
  }),
];

function answerTo(call: Call<unknown>, result: CartResult): Answer {
  if (result.kind === 'refused') throw refusalOf(result.refusal);
  if (result.kind === 'conflict') throw keyConflict();
  return answerWith(call, result.kind === 'ok' ? result.cart : undefined);
}

function answerWith({ api, terms }: Call<unknown>, cart: Cart | undefined, ...more: Message[]): Answer {
  if (!cart) throw notFound('cart', 200);
  const problems = cart.quote.problems.map((problem) => problemMessage(problem, cart, terms));
  return {
    body: {
      ucp: envelopeOf(terms),
      ...basketOf(cart, api.shop, terms),
      messages: [...more, ...problems, ...priceMessages(cart.quote)],
      continue_url: cart.continueUrl,
    },
  };
}
