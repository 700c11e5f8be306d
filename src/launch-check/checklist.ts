import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AcpBuyer, SAMPLE_ADDRESS, SANDBOX_CARDS, type Session, totalOf } from '../client/acp-buyer.ts';
import type { JsonClient, Reply } from '../client/http.ts';
import { hmacHex, randomId } from '../secrets/tokens.ts';
import type { Webhook } from './inbox.ts';

const WEBHOOK_WAIT_MS = 30_000;
const BUYER = { name: 'Test Buyer', email: 'buyer@example.com' };

interface OpenAiSession extends Session {
  fulfillment_options: { id: string; total: number }[];
  fulfillment_option_id?: string;
  links: { type: string; url: string }[];
}

export interface Bench {
  /** Speaks as OpenAI does. */
  agent: JsonClient;
  wallet: AcpBuyer;
  admin: JsonClient;
  item: { id: string; tooMany: number };
  address: Partial<typeof SAMPLE_ADDRESS>;
  webhookSecret: string;
  webhooks: Webhook[];
}

/** Throws if the shop falls short. Returns a reason if this shop gives it nothing to check. */
export type Check = () => Promise<string | undefined>;

/** OpenAI's launch checklist. Later checks go on with the session that earlier ones opened. */
export class Checklist {
  readonly checks: Record<string, Check> = {
    'Create a session without an address': () => this.withoutAddress(),
    'Create a session with an address': () => this.withAddress(),
    'Change the shipping option': () => this.changeShipping(),
    'Tokenize a card': () => this.tokenize(),
    'Complete the order': () => this.complete(),
    'Send signed order webhooks': () => this.webhooks(),
    'Report out_of_stock': () => this.outOfStock(),
    'Report payment_declined': () => this.declined(),
    'Replay a key, and refuse its reuse': () => this.idempotency(),
    'Link to the terms and the privacy policy': () => this.links(),
  };

  /** Every session so far, for the caller to close. */
  readonly opened = new Set<string>();
  private session?: OpenAiSession;
  private token?: string;

  constructor(private readonly bench: Bench) {}

  private async withoutAddress(): Promise<undefined> {
    const session = bodyOf(await this.create({ fulfillment_address: undefined }), 201);
    expectMessage(session, 'missing');
  }

  private async withAddress(): Promise<undefined> {
    const session = bodyOf(await this.create(), 201);
    const said = session.messages.map(({ content }) => content).join(' ');
    assert(session.status === 'ready_for_payment', `The session is ${session.status}. ${said}`);
    assert(session.fulfillment_options.length > 0, 'No shipping option is offered');
    assert(
      session.totals.some(({ type }) => type === 'tax'),
      'The totals have no tax',
    );
    this.session = session;
  }

  private async changeShipping(): Promise<string | undefined> {
    const before = this.ready;
    const other = before.fulfillment_options.find(({ id }) => id !== before.fulfillment_option_id);
    if (!other) return 'the shop offers one option for this item and address';
    const after = bodyOf(await this.post(`/${before.id}`, { fulfillment_option_id: other.id }), 200);
    this.session = after;
    const amount = (type: string): number => after.totals.find((total) => total.type === type)?.amount ?? 0;
    assert(amount('fulfillment') === other.total, 'The totals do not hold the new shipping price');
    const parts = amount('subtotal') - amount('discount') + amount('fulfillment') + amount('tax');
    assert(totalOf(after) === parts, 'The totals do not add up');
    return undefined;
  }

  private async tokenize(): Promise<undefined> {
    this.token = await this.tokenFor(this.ready, SANDBOX_CARDS.approved);
  }

  private async complete(): Promise<undefined> {
    assert(this.token, 'There is no token, since an earlier check failed');
    this.session = bodyOf(await this.pay(this.ready, this.token), 201);
    assert(this.session.status === 'completed' && this.session.order, 'The answer has no completed order');
  }

  /** Canceling the order gives the update, and also returns its stock and its money. */
  private async webhooks(): Promise<undefined> {
    const { id, order } = this.ready;
    assert(order, 'There is no order, since an earlier check failed');
    const { admin, webhooks, webhookSecret } = this.bench;
    bodyOf(
      await admin.post(`/orders/${order.id}/cancel`, { reason: 'Launch check' }, randomId('check')),
      200,
    );
    const giveUpAt = Date.now() + WEBHOOK_WAIT_MS;
    for (const type of ['order_created', 'order_updated']) {
      const find = (): Webhook | undefined =>
        webhooks.find(({ body }) => body.includes(id) && body.includes(`"${type}"`));
      while (!find() && Date.now() < giveUpAt) await sleep(100);
      const webhook = find();
      assert(webhook, `No ${type} arrived. If the shop cannot reach this machine, pass --webhook-url.`);
      const signature = Object.entries(webhook.headers).find(([name]) => name.endsWith('-signature'))?.[1];
      assert(signature === hmacHex(webhookSecret, webhook.body), `The signature of ${type} is wrong`);
    }
  }

  private async outOfStock(): Promise<undefined> {
    const { id, tooMany } = this.bench.item;
    expectMessage(bodyOf(await this.create({ items: [{ id, quantity: tooMany }] }), 201), 'out_of_stock');
  }

  private async declined(): Promise<undefined> {
    const session = bodyOf(await this.create(), 201);
    const token = await this.tokenFor(session, SANDBOX_CARDS.declined);
    expectMessage(bodyOf(await this.pay(session, token), 200), 'payment_declined');
  }

  private async idempotency(): Promise<undefined> {
    const key = randomId('check');
    const first = bodyOf(await this.create({}, key), 201);
    assert.deepEqual(
      bodyOf(await this.create({}, key), 201),
      first,
      'The replay differs from the first answer',
    );
    bodyOf(await this.create({ fulfillment_address: undefined }, key), 409);
  }

  private async links(): Promise<undefined> {
    const { links } = bodyOf(await this.create(), 201);
    for (const wanted of ['terms_of_use', 'privacy_policy'])
      assert(
        links.some(({ type }) => type === wanted),
        `There is no ${wanted} link`,
      );
  }

  private get ready(): OpenAiSession {
    assert(this.session, 'There is no session, since an earlier check failed');
    return this.session;
  }

  private get address(): object {
    return { ...SAMPLE_ADDRESS, ...this.bench.address };
  }

  private async create(changes: object = {}, key?: string): Promise<Reply<OpenAiSession>> {
    const items = [{ id: this.bench.item.id, quantity: 1 }];
    const reply = await this.post(
      '',
      { items, buyer: BUYER, fulfillment_address: this.address, ...changes },
      key,
    );
    if (reply.status === 201) this.opened.add(reply.body.id);
    return reply;
  }

  private pay({ id }: Session, token: string): Promise<Reply<OpenAiSession>> {
    return this.post(`/${id}/complete`, { buyer: BUYER, payment_data: { token, provider: 'stripe' } });
  }

  private post(path: string, body: object, key = randomId('check')): Promise<Reply<OpenAiSession>> {
    return this.bench.agent.post(`/checkout_sessions${path}`, body, key);
  }

  private async tokenFor({ id }: Session, card: string): Promise<string> {
    const { wallet } = this.bench;
    // OpenAI learns the merchant's id when a shop signs up. The wallet's version of a session names it.
    const session = bodyOf(await wallet.get(id), 200);
    const risk_signals = [{ type: 'card_testing', score: 0, action: 'authorized' }];
    return wallet.tokenize(session, card, {}, { billing_address: this.address, risk_signals });
  }
}

export function bodyOf<Body>({ status, body }: Reply<Body>, expected: number): Body {
  const { message = '' } = body as { message?: string };
  assert(status === expected, `The shop answered ${status}, not ${expected}. ${message}`.trim());
  return body;
}

function expectMessage({ messages }: Session, wanted: string): void {
  assert(
    messages.some(({ code }) => code === wanted),
    `The session has no ${wanted} message`,
  );
}
