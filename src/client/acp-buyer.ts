import { randomBytes, randomUUID } from 'node:crypto';
import { JsonClient, type Reply } from './http.ts';

const VERSION = { 'API-Version': '2026-01-16' };
const TOKEN_LIFETIME_MS = 3_600_000;

export const SANDBOX_CARDS = {
  approved: '4242424242424242',
  declined: '4000000000000002',
  '3ds': '4000000000003220',
  /** Approved, with an elevated risk rating that gets its order held. */
  doubtful: '4000000000009235',
};

export const SAMPLE_BUYER = { first_name: 'Test', last_name: 'Buyer', email: 'buyer@example.com' };

export const SAMPLE_ADDRESS = {
  name: 'Test Buyer',
  line_one: '1 Example Street',
  city: 'Sacramento',
  state: 'CA',
  country: 'US',
  postal_code: '95814',
};

/** The parts of an ACP session that a buyer reads. */
export interface Session {
  id: string;
  status: string;
  currency: string;
  payment_provider: { merchant_id: string };
  line_items: { id: string; name: string; item: { id: string; quantity: number } }[];
  totals: { type: string; display_text: string; amount: number }[];
  messages: { type: string; code?: string; content: string }[];
  order?: { id: string; permalink_url: string };
}

export function totalOf({ totals }: Pick<Session, 'totals'>): number {
  return totals.find(({ type }) => type === 'total')?.amount ?? 0;
}

/** What an agent's 3DS provider would hand it after a passed challenge. The sandbox accepts it once. */
export function passedAuthentication(): object {
  return {
    outcome: 'authenticated',
    outcome_details: {
      three_ds_cryptogram: randomBytes(20).toString('base64'),
      electronic_commerce_indicator: '05',
      transaction_id: randomUUID(),
      version: '2.2.0',
    },
  };
}

/** A buying agent that speaks ACP 2026-01-16 to a shop and gets its tokens from the sandbox PSP. */
export class AcpBuyer {
  readonly shop: JsonClient;
  readonly psp: JsonClient;

  constructor({ url, agentKey, pspUrl, pspKey }: Record<'url' | 'agentKey' | 'pspUrl' | 'pspKey', string>) {
    this.shop = new JsonClient(url, agentKey, VERSION);
    this.psp = new JsonClient(pspUrl, pspKey, VERSION);
  }

  create(body: unknown, key: string = randomUUID()): Promise<Reply<Session>> {
    return this.shop.post('/checkout_sessions', body, key);
  }

  get(id: string): Promise<Reply<Session>> {
    return this.shop.get(`/checkout_sessions/${id}`);
  }

  update(id: string, body: unknown, key: string = randomUUID()): Promise<Reply<Session>> {
    return this.shop.post(`/checkout_sessions/${id}`, body, key);
  }

  complete(
    id: string,
    token: string,
    more: object = {},
    key: string = randomUUID(),
  ): Promise<Reply<Session>> {
    const body = { buyer: SAMPLE_BUYER, payment_data: { token, provider: 'stripe' }, ...more };
    return this.shop.post(`/checkout_sessions/${id}/complete`, body, key);
  }

  cancel(id: string, body?: unknown, key: string = randomUUID()): Promise<Reply<Session>> {
    return this.shop.post(`/checkout_sessions/${id}/cancel`, body, key);
  }

  /** A single-use token for this session's total, unless `allowance` says otherwise. */
  async tokenize(
    session: Pick<Session, 'id' | 'currency' | 'totals' | 'payment_provider'>,
    card: string = SANDBOX_CARDS.approved,
    allowance: object = {},
    more: object = {},
  ): Promise<string> {
    const { status, body } = await this.psp.post<{ id: string; message?: string }>(
      '/agentic_commerce/delegate_payment',
      {
        payment_method: {
          type: 'card',
          card_number_type: 'fpan',
          number: card,
          exp_month: '12',
          exp_year: String(new Date().getFullYear() + 3),
          display_card_funding_type: 'credit',
          metadata: {},
        },
        allowance: {
          reason: 'one_time',
          max_amount: totalOf(session),
          currency: session.currency,
          checkout_session_id: session.id,
          merchant_id: session.payment_provider.merchant_id,
          expires_at: new Date(Date.now() + TOKEN_LIFETIME_MS).toISOString(),
          ...allowance,
        },
        risk_signals: [],
        metadata: {},
        ...more,
      },
    );
    if (status !== 201) throw new Error(`The PSP gave no token (${status}): ${body.message}`);
    return body.id;
  }
}
