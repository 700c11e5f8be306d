import { randomUUID } from 'node:crypto';
import { passedAuthentication, SAMPLE_ADDRESS, SAMPLE_BUYER } from './acp-buyer.ts';
import type { Headers } from './http.ts';

// A buyer's requests in each protocol, version and transport. Written from the agent's side, so it shares no table with api/.

export const TRANSPORTS = { acp: ['rest', 'mcp'], ucp: ['rest', 'mcp', 'a2a'] } as const;

export interface Wire {
  protocol: keyof typeof TRANSPORTS;
  version: string;
  transport: 'rest' | 'mcp' | 'a2a';
}

export interface Basket {
  productId: string;
  currency: string;
}

export type Move =
  | ({ operation: 'create' } & Basket)
  | ({ operation: 'update'; id: string; option: { id: string; type: string } } & Basket)
  | { operation: 'complete'; id: string; token: string; authentication?: 'passed' }
  | { operation: 'get' | 'cancel'; id: string };

export interface WireRequest {
  method: string;
  path: string;
  headers: Headers;
  body?: object;
}

const UCP_CAPABILITIES = ['checkout', 'fulfillment', 'discount', 'order'];
const FIRST_UCP = '2026-01-11';

export function agentProfile(version: string): object {
  const entries = UCP_CAPABILITIES.map((short) => ({
    name: `dev.ucp.shopping.${short}`,
    version,
    spec: `https://ucp.dev/${version}/specification/${short}`,
    schema: `https://ucp.dev/${version}/schemas/shopping/${short}.json`,
  }));
  const registry = Object.fromEntries(entries.map(({ name, ...entry }) => [name, [entry]]));
  const capabilities = version === FIRST_UCP ? entries : registry;
  return { ucp: { version, services: {}, payment_handlers: {}, capabilities } };
}

/** Whether the agent runs 3DS itself. Otherwise the buyer does, on the PSP's page. */
export function carriesAuthentication({ protocol, version }: Wire): boolean {
  return protocol === 'acp' && version >= '2025-12-12';
}

export function requestFor(wire: Wire, move: Move, profileUrl: string): WireRequest {
  return wire.protocol === 'acp' ? acpRequest(wire, move) : ucpRequest(wire, move, profileUrl);
}

function acpRequest({ version, transport }: Wire, move: Move): WireRequest {
  const [payload, key] = [acpPayload(version, move), keyFor(move)];
  if (transport === 'rest') {
    const headers = { 'API-Version': version, 'Idempotency-Key': key };
    return {
      method: key ? 'POST' : 'GET',
      path: restPath('/checkout_sessions', move),
      headers,
      body: payload,
    };
  }
  const args = { meta: { api_version: version, idempotency_key: key }, id: idOf(move), payload };
  return rpc('/mcp/acp', 'tools/call', { name: `${move.operation}_checkout_session`, arguments: args });
}

function acpPayload(version: string, move: Move): object | undefined {
  const [hasDetails, hasHandlers] = [version >= '2025-12-12', version >= '2026-01-30'];
  switch (move.operation) {
    case 'create': {
      const items = [{ id: move.productId, quantity: 1 }];
      return {
        ...(hasHandlers
          ? { line_items: items, currency: move.currency.toLowerCase(), capabilities: {} }
          : { items }),
        buyer: SAMPLE_BUYER,
        ...(hasDetails
          ? { fulfillment_details: { address: SAMPLE_ADDRESS } }
          : { fulfillment_address: SAMPLE_ADDRESS }),
      };
    }
    case 'update': {
      const { id, type } = move.option;
      const choice = { option_id: id, item_ids: ['li_1'] };
      if (!hasDetails) return { fulfillment_option_id: id };
      return { selected_fulfillment_options: [hasHandlers ? { type, ...choice } : { type, [type]: choice }] };
    }
    case 'complete': {
      const { token, authentication } = move;
      return {
        payment_data: hasHandlers
          ? { handler_id: 'sandbox', instrument: { type: 'card', credential: { type: 'spt', token } } }
          : { token, provider: 'stripe' },
        authentication_result: authentication && passedAuthentication(),
      };
    }
    default:
      return undefined;
  }
}

function ucpRequest({ version, transport }: Wire, move: Move, profile: string): WireRequest {
  const [checkout, key, id] = [ucpCheckout(version, move), keyFor(move), idOf(move)];
  const headers = { 'UCP-Agent': `profile="${profile}"` };
  const base = `/ucp/${version}`;
  const name = `${move.operation}_checkout`;
  if (transport === 'rest') {
    const method = move.operation === 'update' ? 'PUT' : key ? 'POST' : 'GET';
    const path = restPath(`${base}/checkout-sessions`, move);
    return { method, path, headers: { ...headers, 'Idempotency-Key': key }, body: checkout };
  }
  if (transport === 'mcp') {
    if (version === FIRST_UCP)
      return rpc(`${base}/mcp`, name, { _meta: { ucp: { profile } }, idempotency_key: key, id, checkout });
    const meta = { 'ucp-agent': { profile }, 'idempotency-key': key };
    return rpc(`${base}/mcp`, 'tools/call', { name, arguments: { meta, id, checkout } });
  }
  const prefixed = Object.entries(checkout ?? {}).map(([field, value]): [string, unknown] => [
    `a2a.ucp.checkout.${field}`,
    value,
  ]);
  const fields = move.operation === 'complete' ? Object.fromEntries(prefixed) : { checkout };
  const parts = [{ kind: 'data', data: { action: `a2a.ucp.checkout.${move.operation}`, id, ...fields } }];
  const message = { kind: 'message', role: 'user', messageId: key ?? randomUUID(), parts };
  return { ...rpc(`${base}/a2a`, 'message/send', { message }), headers };
}

function ucpCheckout(version: string, move: Move): object | undefined {
  if (move.operation === 'complete') {
    const credential = { type: 'token', token: move.token };
    const instrument = { id: 'card_1', handler_id: 'sandbox', type: 'card', credential };
    return version === FIRST_UCP ? { payment_data: instrument } : { payment: { instruments: [instrument] } };
  }
  if (move.operation !== 'create' && move.operation !== 'update') return undefined;
  const option = move.operation === 'update' ? move.option : undefined;
  const destination = {
    first_name: SAMPLE_BUYER.first_name,
    last_name: SAMPLE_BUYER.last_name,
    street_address: SAMPLE_ADDRESS.line_one,
    address_locality: SAMPLE_ADDRESS.city,
    address_region: SAMPLE_ADDRESS.state,
    postal_code: SAMPLE_ADDRESS.postal_code,
    address_country: SAMPLE_ADDRESS.country,
  };
  const method =
    option?.type === 'pickup'
      ? { type: 'pickup', selected_destination_id: option.id }
      : {
          type: 'shipping',
          destinations: [destination],
          groups: option && [{ selected_option_id: option.id }],
        };
  return {
    id: version < '2026-04-08' ? idOf(move) : undefined,
    ...(version === FIRST_UCP && { currency: move.currency, payment: {} }),
    line_items: [{ item: { id: move.productId }, quantity: 1 }],
    buyer: SAMPLE_BUYER,
    fulfillment: { methods: [method] },
  };
}

function restPath(base: string, move: Move): string {
  if (move.operation === 'create') return base;
  const isAction = move.operation === 'complete' || move.operation === 'cancel';
  return `${base}/${move.id}${isAction ? `/${move.operation}` : ''}`;
}

function rpc(path: string, method: string, params: object): WireRequest {
  return { method: 'POST', path, headers: {}, body: { jsonrpc: '2.0', id: 1, method, params } };
}

const idOf = (move: Move): string | undefined => (move.operation === 'create' ? undefined : move.id);
const keyFor = ({ operation }: Move): string | undefined => (operation === 'get' ? undefined : randomUUID());
