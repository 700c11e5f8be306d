import type { Cart } from '../../src/carts/cart.ts';
import type { CartResult, Carts } from '../../src/carts/carts.ts';
import { timeOf } from '../admin/route.ts';
import { conflict, notFound, refusalError } from './errors.ts';
import { lineItemOf, totalsOf } from './lines.ts';
import { quoteMessagesOf } from './messages.ts';
import type { Requests } from './requests.ts';
import { buyerOf } from './session.ts';
import type { AcpCall, Answer } from './sessions.ts';
import type { Version } from './versions.ts';

type CartOperations = Record<'create' | 'get' | 'replace' | 'cancel', (call: AcpCall) => Promise<Answer>>;

export function cartOperations(carts: Carts, requests: Requests): CartOperations {
  return {
    async create({ agent, version, input, key }) {
      const origin = { caller: agent.id, protocol: 'acp', version: version.name };
      const result = await carts.create(origin, requests.readNew('cart', version, input), { key, input });
      return { ...answerOf(result, version), status: 201 };
    },
    async get({ agent, version, id }) {
      const cart = await carts.get({ id, caller: agent.id });
      return answerOf(cart ? { kind: 'ok', cart, replayed: false } : { kind: 'not_found' }, version);
    },
    async replace({ agent, version, id, input, key }) {
      const request = requests.readNew('cart', version, input);
      return answerOf(await carts.replace({ id, caller: agent.id }, request, { key, input }), version);
    },
    async cancel({ agent, version, id, input, key }) {
      return answerOf(await carts.cancel({ id, caller: agent.id }, { key, input }), version);
    },
  };
}

function answerOf(result: CartResult, version: Version): Answer {
  switch (result.kind) {
    case 'ok':
      return { status: 200, body: cartOf(result.cart, version), replayed: result.replayed };
    case 'refused':
      throw refusalError(result.refusal, version);
    case 'conflict':
      throw conflict(version);
    case 'not_found':
      throw notFound('cart');
  }
}

function cartOf({ id, request, quote, continueUrl, expiresAt }: Cart, version: Version): object {
  return {
    id,
    currency: quote.currency.toLowerCase(),
    buyer: buyerOf(request.buyer, version),
    line_items: quote.lines.map((line) => lineItemOf(line, version)),
    totals: totalsOf(quote),
    messages: quoteMessagesOf(quote, version),
    continue_url: continueUrl,
    expires_at: timeOf(expiresAt),
  };
}
