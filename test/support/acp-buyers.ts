import { randomUUID } from 'node:crypto';
import { passedAuthentication, SAMPLE_ADDRESS, SAMPLE_BUYER } from '../../src/client/acp-buyer.ts';
import { JsonClient } from '../../src/client/http.ts';
import type { Json, ShopClient } from './shop.ts';

export const ACP_VERSIONS = ['2025-09-29', '2025-12-12', '2026-01-16', '2026-01-30', '2026-04-17'];

export const amountOf = (totals: Json[], type: string) =>
  totals.find((total) => total.type === type)?.amount ?? 0;

/** An agent that writes one ACP version's requests. It shares no table with the server, so each checks the other. */
export class VersionedBuyer {
  readonly http: JsonClient;
  /** Every request and answer so far. */
  readonly exchanges: { method: string; path: string; sent: Json; status: number; body: Json }[] = [];

  constructor(
    private readonly shop: ShopClient,
    readonly version: string,
    key = shop.keys.agentKey,
  ) {
    this.http = new JsonClient(shop.keys.url, key, { 'API-Version': version });
  }

  since(version: string) {
    return this.version >= version;
  }

  get itemsField() {
    return this.since('2026-01-30') ? 'line_items' : 'items';
  }

  /** A body that opens a session. */
  order(items: unknown, more: object = {}): Json {
    const terms = this.since('2026-01-30') && { currency: 'usd', capabilities: {} };
    return { [this.itemsField]: items, ...terms, ...more };
  }

  address(address: object = SAMPLE_ADDRESS) {
    return this.since('2025-12-12') ? { fulfillment_details: { address } } : { fulfillment_address: address };
  }

  choice(id: string, type = 'shipping') {
    if (!this.since('2025-12-12')) return { fulfillment_option_id: id };
    const choice = { option_id: id, item_ids: ['li_1'] };
    return {
      selected_fulfillment_options: [
        this.since('2026-01-30') ? { type, ...choice } : { type, [type]: choice },
      ],
    };
  }

  payment(token: string, more: object = {}): Json {
    const payment_data = this.since('2026-01-30')
      ? { handler_id: 'sandbox', instrument: { type: 'card', credential: { type: 'spt', token } } }
      : { token, provider: 'stripe' };
    return { buyer: SAMPLE_BUYER, payment_data, ...more };
  }

  async send(method: string, path: string, sent?: unknown, headers: Record<string, string | undefined> = {}) {
    const key = method === 'GET' ? undefined : randomUUID();
    const reply = await this.http.send<Json>(method, path, sent, { 'Idempotency-Key': key, ...headers });
    this.exchanges.push({ method, path, sent, ...reply });
    return reply;
  }

  post(path: string, body?: unknown, key: string = randomUUID()) {
    return this.send('POST', `/checkout_sessions${path}`, body, { 'Idempotency-Key': key });
  }

  async read(id: string) {
    return (await this.send('GET', `/checkout_sessions/${id}`)).body;
  }

  /** A session with an address. */
  async open(id: string, quantity = 1, more: object = {}) {
    const { status, body } = await this.post(
      '',
      this.order([{ id, quantity }], { ...this.address(), ...more }),
    );
    if (status !== 201) throw new Error(`No session was opened: ${JSON.stringify(body)}`);
    return body;
  }

  tokenize(session: Json, card?: string) {
    return this.shop.buyer.tokenize({ ...session, payment_provider: { merchant_id: 'demo' } }, card);
  }

  async pay(session: Json, card?: string, more: object = {}) {
    const token = await this.tokenize(session, card);
    const complete = (added: object) => this.post(`/${session.id}/complete`, this.payment(token, added));
    return {
      ...(await complete(more)),
      again: complete,
      pass: () => complete({ authentication_result: passedAuthentication() }),
    };
  }
}
