import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { SAMPLE_BUYER } from '../../src/client/acp-buyer.ts';
import { startSmtp } from '../mail/smtp.ts';
import { eventually } from '../support/processes.ts';
import { DevShop } from '../support/shop.ts';
import { SHIPPING, startProfileHost } from '../support/ucp-buyers.ts';
import { startPayPal } from './paypal-stand-in.ts';
import { CARDS, lastEventOf, listOf, report, Shopper } from './shopper.ts';

let shop, smtp, payPal;
beforeAll(async () => {
  [smtp, payPal] = await Promise.all([startSmtp(), startPayPal()]);
  const settings = {
    mail: { from: 'orders@shop.example', confirmations: 'none' },
    risk: { paypal: payPal.settings },
    recovery: { waitAfterDecline: '100ms', firstRetryAfter: '100ms', code: '10OFF' },
  };
  shop = await DevShop.start(settings, { SMTP_URL: smtp.url });
});
afterAll(() => Promise.all([shop.close(), smtp.close(), payPal.close()]));

const mailTo = ({ email }) =>
  smtp.received.filter(({ to, accepted }) => accepted && to.includes(email)).map(({ mail }) => mail);
const linkTo = (shopper) => /http\S+/.exec(mailTo(shopper)[0].text)[0];
const resume = async (shopper) =>
  (await fetch(linkTo(shopper), { method: 'POST', redirect: 'manual' })).headers.get('location');
const outcomeOf = async ({ id }) => (await lastEventOf(shop, id)).outcome;
const recovered = async () => (await shop.admin.get('/recovery/report')).body;

describe('a recovery message', () => {
  test('follows declines once, and its link leads to a paid order with the code', async () => {
    const shopper = await new Shopper(shop).consent();
    const session = await shopper.buy(CARDS.declined, await shop.addProduct({ cost: 500 }));
    await shopper.pay(session, CARDS.declined);
    await lastEventOf(shop, session.id);
    expect((await listOf(shop, 'events', session.id)).map(({ outcome }) => outcome).sort()).toEqual([
      'A recovery message went out by email',
      'No message: this checkout has had its message',
    ]);
    expect(mailTo(shopper)).toMatchObject([{ text: expect.stringContaining('The code 10OFF') }]);

    expect(await resume(shopper)).toContain(session.id);
    await shopper.pay((await shop.buyer.get(session.id)).body);
    expect(await resume(shopper)).toContain('/orders/');
    await shop.paymentsBecome(session.id, 'declined', 'declined', 'captured');
    expect(await recovered()).toMatchObject({ sent: 1, resumed: 1, orders: 1, revenue: 2430 });
    const [order] = await shop.ordersOf(session.id);
    await shop.admin.post(`/orders/${order.id}/refund`, { amount: 430 }, 'part');
    await eventually(async () => (await recovered()).revenue === 2000);
  });

  test('needs consent, which a UCP checkout can carry', async () => {
    const silent = new Shopper(shop);
    expect(await outcomeOf(await silent.buy(CARDS.declined))).toBe('No message: the buyer has not consented');
    expect(mailTo(silent)).toEqual([]);

    const profiles = await startProfileHost();
    try {
      const agent = await shop.addUcpBuyer(profiles, '2026-01-23', 'rest');
      const buyer = { ...SAMPLE_BUYER, email: 'consenting@example.com', consent: { marketing: true } };
      const session = await agent.open(await shop.addProduct(), { buyer, fulfillment: SHIPPING });
      await agent.complete(session, await agent.tokenize(session, CARDS.declined));
      expect(await outcomeOf(session)).toBe('A recovery message went out by email');
    } finally {
      profiles.close();
    }
  });

  test('is capped for each buyer, and has no code that would go below the margin floor', async () => {
    const shopper = await new Shopper(shop).consent();
    await outcomeOf(await shopper.buy(CARDS.declined, await shop.addProduct({ cost: 1900 })));
    expect(await outcomeOf(await shopper.buy(CARDS.declined))).toBe(
      'No message: the buyer has had one lately',
    );
    expect(mailTo(shopper)).toMatchObject([{ text: expect.not.stringContaining('10OFF') }]);
  });

  test('stops once the buyer has paid, even in another checkout', async () => {
    const shopper = await new Shopper(shop).consent();
    smtp.refusals = Infinity;
    const session = await shopper.buy(CARDS.declined);
    await eventually(() => smtp.received.some(({ to }) => to.includes(shopper.email)));
    await shopper.buy();
    const outcome = await outcomeOf(session).finally(() => (smtp.refusals = 0));
    expect([outcome, mailTo(shopper)]).toEqual(['No message: the buyer has paid', []]);
  });

  test('is not sent under BLOCK, and under STEP_UP_AUTH makes the resumed checkout ask for 3DS', async () => {
    const [stranger, regular] = [await new Shopper(shop).consent(), await new Shopper(shop).consent()];
    await regular.buy(CARDS.approved, await shop.addProduct({ price: 150_000 }));
    const sessions = [await stranger.open(), await regular.open()];
    const [blocked, steppedUp] = await Promise.all(
      sessions.map(({ id }) =>
        report(shop, { type: 'payment_failed', checkout_session_id: id, fraud_score: 0.9 }),
      ),
    );
    expect([blocked.decision.decision, mailTo(stranger)]).toEqual(['BLOCK', []]);
    expect(steppedUp.decision.decision).toBe('STEP_UP_AUTH');
    expect(await resume(regular)).toContain(sessions[1].id);
    expect((await regular.pay(sessions[1])).status).toBe('authentication_required');
  });

  test('has a link that ends all reminders, and a forged link opens nothing', async () => {
    const shopper = await new Shopper(shop).consent();
    await outcomeOf(await shopper.buy(CARDS.declined));
    expect((await fetch(`${linkTo(shopper)}0`)).status).toBe(404);
    expect((await fetch(`${linkTo(shopper)}/stop`, { method: 'POST' })).status).toBe(200);
    expect(await outcomeOf(await shopper.buy(CARDS.declined))).toBe(
      'No message: the buyer has not consented',
    );
  });
});

describe("PayPal's webhooks", () => {
  const deliver = async (webhook) => {
    const response = await fetch(`${shop.info.url}/paypal/events`, { method: 'POST', ...webhook });
    return [response.status, await response.json()];
  };
  const denial = ({ id }, sender = payPal, webhookId = undefined) =>
    sender.webhook(
      'PAYMENT.CAPTURE.DENIED',
      { id: '7NW873794T343360M', custom_id: id, amount: { currency_code: 'USD', value: '26.44' } },
      webhookId,
    );

  test('one that cannot be verified yet gets a 503, and its repeats make one event and one message', async () => {
    const shopper = await new Shopper(shop).consent();
    const session = await shopper.open();
    const webhook = denial(session);
    payPal.isDown = true;
    expect((await deliver(webhook))[0]).toBe(503);
    payPal.isDown = false;
    const replies = await Promise.all([webhook, webhook, webhook].map(deliver));
    expect(replies.map(([status, body]) => `${status} ${body.reason ?? 'taken'}`).sort()).toEqual([
      '200 duplicate',
      '200 duplicate',
      '200 taken',
    ]);
    await lastEventOf(shop, session.id);
    expect(await listOf(shop, 'events', session.id)).toMatchObject([
      { type: 'payment_failed', source: 'paypal', amount: 2644 },
    ]);
    expect(mailTo(shopper)).toHaveLength(1);
  });

  test("an unsigned, altered or foreign one changes nothing, and a stranger's certificate is not fetched", async () => {
    const session = await new Shopper(shop).open();
    const stranger = await startPayPal();
    const { body, headers } = denial(session);
    const foreign = denial(session, stranger);
    const withCertificateAt = (url) => ({
      ...foreign,
      headers: { ...foreign.headers, 'PAYPAL-CERT-URL': url },
    });
    const forgeries = [
      { body, headers: { 'Content-Type': 'application/json' } },
      { body: body.replace('26.44', '99.44'), headers },
      { body, headers: { ...headers, 'PAYPAL-TRANSMISSION-TIME': '2020-01-01T00:00:00Z' } },
      denial(session, payPal, 'ANOTHERSHOPSWEBHOOK'),
      foreign,
      withCertificateAt(headers['PAYPAL-CERT-URL']),
      withCertificateAt(foreign.headers['PAYPAL-CERT-URL'].replace('http://', `${payPal.settings.url}@`)),
      withCertificateAt(`${payPal.settings.url}/elsewhere`),
    ];
    const replies = await Promise.all(forgeries.map(deliver)).finally(stranger.close);
    expect(replies).toMatchObject(forgeries.map(() => [400, { code: 'invalid_signature' }]));
    expect([stranger.fetches, await listOf(shop, 'events', session.id)]).toEqual([0, []]);
  });

  test('a dispute of an unauthorized payment blocks the buyer and the card, and other news is ignored', async () => {
    const shopper = new Shopper(shop);
    const { id } = await shopper.buy(CARDS.stolen);
    const dispute = (reason) =>
      deliver(
        payPal.webhook('CUSTOMER.DISPUTE.CREATED', { reason, disputed_transactions: [{ custom: id }] }),
      );
    expect(await dispute('MERCHANDISE_OR_SERVICE_NOT_RECEIVED')).toEqual([
      200,
      { accepted: false, reason: 'irrelevant' },
    ]);
    expect(await dispute('UNAUTHORISED')).toEqual([200, { accepted: true }]);
    expect((await shopper.buy()).status).toBe('ready_for_payment');
    expect((await new Shopper(shop).buy(CARDS.stolen)).status).toBe('ready_for_payment');
  });
});
