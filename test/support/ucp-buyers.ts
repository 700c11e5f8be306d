import { randomUUID } from 'node:crypto';
import { AcpBuyer, SAMPLE_BUYER, type Session as AcpSession } from '../../src/client/acp-buyer.ts';
import { JsonClient, type Reply } from '../../src/client/http.ts';
import type { Json } from './shop.ts';

export { agentProfile, startProfileHost } from './ucp-profiles.ts';

export const DESTINATION = {
  first_name: 'Test',
  last_name: 'Buyer',
  street_address: '1 Example Street',
  address_locality: 'Sacramento',
  address_region: 'CA',
  postal_code: '95814',
  address_country: 'US',
};

export const SHIPPING = { methods: [{ type: 'shipping', destinations: [DESTINATION] }] };

const STATES = {
  incomplete: 'open',
  ready_for_complete: 'open',
  requires_escalation: 'challenged',
  complete_in_progress: 'in_progress',
  completed: 'completed',
  canceled: 'canceled',
} as const;

export interface UcpSession {
  id: string;
  state: (typeof STATES)[keyof typeof STATES];
  total: number;
  /** The PSP's own page, to which `continue_url` leads the buyer. */
  challengeUrl?: string;
  /** As the shop sent it. */
  checkout: Json;
}

export interface UcpKeys extends Record<'url' | 'agentKey' | 'pspUrl' | 'pspKey', string> {
  /** Serve it with `startProfileHost().publish(agentProfile(version))`. */
  profileUrl: string;
  /** The profile's version. 2026-08-25 unless stated. */
  version?: string;
}

export interface UcpRequest {
  id?: string;
  body?: object;
  key?: string;
}

/** `payload` is the resource, or the error's data, taken out of whatever the transport wraps it in. */
export type UcpReply = Reply<Json> & { payload: Json };

/** A buying agent. Every step throws on a lost connection, a 5xx, or any answer that is not a checkout. */
export abstract class UcpBuyer {
  readonly version: string;
  readonly http: JsonClient;
  private readonly wallet: AcpBuyer;

  constructor(readonly keys: UcpKeys) {
    this.version = keys.version ?? '2026-08-25';
    this.http = new JsonClient(`${keys.url}/ucp/${this.version}`, keys.agentKey, {
      'UCP-Agent': `profile="${keys.profileUrl}"`,
    });
    this.wallet = new AcpBuyer(keys);
  }

  /** `operation` is named as its MCP tool is. */
  abstract send(operation: string, request: UcpRequest): Promise<UcpReply>;

  open(productId: string, fields: object = {}, key: string = randomUUID()) {
    return this.step('create_checkout', { body: this.checkoutOf(productId, fields), key });
  }

  addAddress(session: UcpSession, key: string = randomUUID()) {
    return this.update(session, { buyer: SAMPLE_BUYER, fulfillment: SHIPPING }, key);
  }

  /** Sends the session's lines with these fields. */
  update({ id, checkout }: UcpSession, fields: object, key: string = randomUUID()) {
    const line_items = checkout.line_items.map((line: Json) => {
      return { id: line.id, item: { id: line.item.id }, quantity: line.quantity };
    });
    const body = { ...this.required, ...(this.version < '2026-04' && { id }), line_items, ...fields };
    return this.step('update_checkout', { id, body, key });
  }

  tokenize({ id, total, checkout }: UcpSession, card?: string) {
    const [handler] = checkout.payment.handlers ?? Object.values(checkout.ucp.payment_handlers).flat();
    const totals = [{ type: 'total', amount: total }];
    const session = {
      id,
      totals,
      currency: checkout.currency.toLowerCase(),
      payment_provider: handler.config,
    };
    return this.wallet.tokenize(session as AcpSession, card);
  }

  complete({ id }: Pick<UcpSession, 'id'>, token: string, key: string = randomUUID()) {
    return this.step('complete_checkout', { id, body: this.paymentOf({ type: 'token', token }), key });
  }

  cancel({ id }: Pick<UcpSession, 'id'>, key: string = randomUUID()) {
    return this.step('cancel_checkout', { id, key });
  }

  get(id: string) {
    return this.step('get_checkout', { id });
  }

  checkoutOf(productId: string, fields: object = {}) {
    return { ...this.required, line_items: [{ item: { id: productId }, quantity: 1 }], ...fields };
  }

  paymentOf(credential: object, fields: object = {}) {
    const instrument = { id: 'card_1', handler_id: 'sandbox', type: 'card', credential, ...fields };
    const display = { brand: 'visa', last_digits: '4242' };
    return this.version === '2026-01-11'
      ? { payment_data: { ...instrument, ...display } }
      : { payment: { instruments: [{ ...instrument, display }] } };
  }

  private get required() {
    return this.version === '2026-01-11' ? { currency: 'USD', payment: {} } : {};
  }

  private async step(operation: string, request: UcpRequest): Promise<UcpSession> {
    const { status, payload: checkout } = await this.send(operation, request);
    if (status >= 300 || !checkout?.id) {
      throw Object.assign(new Error(`${operation} answered ${status}: ${JSON.stringify(checkout)}`), {
        status,
      });
    }
    const { id, totals } = checkout;
    const state = STATES[checkout.status as keyof typeof STATES];
    const total = totals.find(({ type }: Json) => type === 'total').amount;
    return {
      id,
      state,
      total,
      checkout,
      challengeUrl: state === 'challenged' ? await this.challengeOf(id) : undefined,
    };
  }

  private async challengeOf(id: string): Promise<string | undefined> {
    const { body } = await this.wallet.psp.get<Json>(`/v1/payment_intents?checkout_session_id=${id}`);
    return body.data.find(({ status }: Json) => status === 'requires_action')?.challenge.url;
  }
}

export class UcpRestBuyer extends UcpBuyer {
  async send(operation: string, { id, body, key }: UcpRequest) {
    const [verb = '', noun = ''] = operation.split('_');
    const resource = `/${noun === 'checkout' ? 'checkout-session' : noun}s`;
    const routes: Record<string, [string, string]> = {
      create: ['POST', resource],
      get: noun === 'product' ? ['POST', '/catalog/product'] : ['GET', `${resource}/${id}`],
      update: ['PUT', `${resource}/${id}`],
    };
    const [method, path] = routes[verb] ?? ['POST', id ? `${resource}/${id}/${verb}` : `/catalog/${verb}`];
    const reply = await this.http.send<Json>(method, path, body, { 'Idempotency-Key': key });
    return { ...reply, payload: reply.body };
  }
}

export class UcpMcpBuyer extends UcpBuyer {
  private lastId = 0;

  async send(name: string, { id, body, key }: UcpRequest) {
    const { profileUrl: profile } = this.keys;
    const args = { id, [/checkout|cart/.exec(name)?.[0] ?? 'catalog']: body };
    const meta = { 'ucp-agent': { profile }, 'idempotency-key': key };
    const call =
      this.version === '2026-01-11'
        ? { method: name, params: { _meta: { ucp: { profile } }, idempotency_key: key, ...args } }
        : { method: 'tools/call', params: { name, arguments: { meta, ...args } } };
    const message = { jsonrpc: '2.0', id: ++this.lastId, ...call };
    const reply = await this.http.send<Json>('POST', '/mcp', message, { 'UCP-Agent': undefined });
    const { result, error } = reply.body;
    return { ...reply, payload: error?.data ?? result?.structuredContent ?? result };
  }
}

export class UcpA2aBuyer extends UcpBuyer {
  send(operation: string, { id, body, key }: UcpRequest) {
    const action = `a2a.ucp.checkout.${operation.split('_')[0]}`;
    const payment = Object.entries(body ?? {}).map(([name, value]) => [`a2a.ucp.checkout.${name}`, value]);
    const fields = operation === 'complete_checkout' ? Object.fromEntries(payment) : { checkout: body };
    return this.say([{ kind: 'data', data: { action, id, ...fields } }], { messageId: key });
  }

  /** Sends a message of A2A 0.3. */
  async say(
    parts: object[],
    { messageId = randomUUID(), contextId }: Record<string, string | undefined> = {},
  ) {
    const message = { kind: 'message', role: 'user', messageId, contextId, parts };
    const reply = await this.http.post<Json>('/a2a', {
      jsonrpc: '2.0',
      id: 1,
      method: 'message/send',
      params: { message },
    });
    const { result, error } = reply.body;
    return { ...reply, payload: error?.data ?? result?.parts[0].data['a2a.ucp.checkout'] };
  }
}

export const UCP_BUYERS = { rest: UcpRestBuyer, mcp: UcpMcpBuyer, a2a: UcpA2aBuyer };
export type Transport = keyof typeof UCP_BUYERS;
export const TRANSPORTS = Object.keys(UCP_BUYERS) as Transport[];

/** Answers the sandbox's challenge page as the buyer would. */
export async function answerChallenge({ challengeUrl = '' }: UcpSession, result: 'pass' | 'fail' = 'pass') {
  const body = new URLSearchParams({ result });
  const response = await fetch(challengeUrl, { method: 'POST', body, redirect: 'manual' });
  await response.text();
  if (response.status >= 400) throw new Error(`The challenge page answered ${response.status}`);
}
