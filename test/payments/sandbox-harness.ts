import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { listen } from '../../src/http/listen.ts';
import { SandboxProvider } from '../../src/payments/sandbox-provider.ts';
import { openSandboxPsp } from '../../src/sandbox-psp/app.ts';

export const KEY = 'sandbox-test-key';
export const DELEGATE = '/agentic_commerce/delegate_payment';
export const PAY = '/agentic_commerce/create_and_process_payment_intent';
export const CARDS = {
  risky: '4000000000009235',
  approved: '4242424242424242',
  declined: '4000000000000002',
  insufficient_funds: '4000000000009995',
  expired: '4000000000000069',
  challenged: '4000000000003220',
};

export function delegation(checkoutId, allowance = {}, card = {}) {
  return {
    payment_method: {
      type: 'card',
      card_number_type: 'fpan',
      number: CARDS.approved,
      exp_month: '09',
      exp_year: '2099',
      cvc: '737',
      display_card_funding_type: 'credit',
      metadata: {},
      ...card,
    },
    allowance: {
      reason: 'one_time',
      max_amount: 10_000,
      currency: 'usd',
      checkout_session_id: checkoutId,
      merchant_id: 'demo',
      expires_at: '2099-01-01T00:00:00Z',
      ...allowance,
    },
    risk_signals: [{ type: 'card_testing', score: 1, action: 'authorized' }],
    metadata: {},
  };
}

export function sandboxClient(url) {
  async function call(method, path, body?, headers = {}) {
    const given = { authorization: `Bearer ${KEY}`, 'api-version': '2026-01-16', ...headers };
    const response = await fetch(url + path, {
      method,
      headers: Object.entries(given).filter(([, value]) => value !== undefined),
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    return { status: response.status, headers: response.headers, body: await response.json() };
  }
  return {
    url,
    call,
    provider: (timeoutMs = 30_000) => new SandboxProvider({ url, key: KEY, merchantId: 'demo', timeoutMs }),
    tokenise: async (checkoutId, allowance = {}, number = CARDS.approved) =>
      (await call('POST', DELEGATE, delegation(checkoutId, allowance, { number }))).body.id,
    intentsOf: async (checkoutId) =>
      (await call('GET', `/v1/payment_intents?checkout_session_id=${checkoutId}`)).body.data,
  };
}

export async function startSandbox(eventsUrl?) {
  const folder = await mkdtemp(join(tmpdir(), 'evertill-psp-'));
  const logged = [];
  const log = pino({ level: 'trace' }, { write: (line) => void logged.push(line) });
  const listener = await listen(0);
  const databaseFile = join(folder, 'psp.db');
  const psp = await openSandboxPsp({
    databaseFile,
    key: KEY,
    merchantId: 'demo',
    publicUrl: listener.url,
    eventsUrl,
    log,
  });
  listener.serve(psp.app);
  return {
    ...sandboxClient(listener.url),
    folder,
    logged,
    async close() {
      await psp.close();
      await listener.close();
      await rm(folder, { recursive: true });
    },
  };
}
