import { randomUUID } from 'node:crypto';
import { SAMPLE_ADDRESS, SAMPLE_BUYER, SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import { eventually } from '../support/processes.ts';
import type { Json, ShopClient } from '../support/shop.ts';

export const CARDS = {
  ...SANDBOX_CARDS,
  fraudulent: '4000000000004954',
  /** Approved, and free to be reported, which blocks a card for everyone. */
  stolen: '4242424242424218',
};

/** One person, whose email and street nobody shares, so that what risk holds against them touches no other test. */
export class Shopper {
  constructor(
    private readonly shop: ShopClient,
    readonly email = `${randomUUID()}@example.com`,
  ) {}

  async open(item?: string) {
    const { body } = await this.shop.buyer.create({
      items: [{ id: item ?? (await this.shop.addProduct()), quantity: 1 }],
      buyer: { ...SAMPLE_BUYER, email: this.email },
      fulfillment_details: { address: { ...SAMPLE_ADDRESS, line_two: this.email } },
    });
    return body;
  }

  /** `signals` are the agent's, and go to the PSP with the card. */
  async pay(session: Json, card = CARDS.approved, signals: object[] = []) {
    const { buyer } = this.shop;
    const token = await buyer.tokenize(session, card, {}, { risk_signals: signals });
    const complete = async (more = {}) =>
      (await buyer.complete(session.id, token, { buyer: { ...SAMPLE_BUYER, email: this.email }, ...more }))
        .body;
    return { ...(await complete()), again: complete };
  }

  async buy(card?: string, item?: string) {
    return this.pay(await this.open(item), card);
  }

  async consent(consents = true) {
    await this.shop.admin.send('PUT', '/recovery/consent', { email: this.email, consents });
    return this;
  }
}

export async function listOf(
  shop: ShopClient,
  what: 'decisions' | 'events',
  checkoutId: string,
): Promise<Json[]> {
  return (await shop.admin.get<Json>(`/risk/${what}?checkout_session_id=${checkoutId}`)).body.data;
}

/** Waits until nothing more is to be done about a checkout's events, and returns the last. */
export function lastEventOf(shop: ShopClient, checkoutId: string): Promise<Json> {
  return eventually(async () => {
    const events = await listOf(shop, 'events', checkoutId);
    return events.every(({ status }) => status !== 'pending') && events.at(-1);
  });
}

/** Reports an event, and waits until it is dealt with. */
export async function report(shop: ShopClient, event: object): Promise<Json> {
  const { id } = (await shop.admin.post<Json>('/risk/events', { key: randomUUID(), ...event })).body;
  const handled = await eventually(async () => {
    const { body } = await shop.admin.get<Json>(`/risk/events/${id}`);
    return body.status !== 'pending' && body;
  });
  return { ...handled, decision: (await shop.admin.get(`/risk/decisions/${handled.decision_id}`)).body };
}
