import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { totalOf } from '../../src/client/acp-buyer.ts';
import { startStripeStandIn } from '../payments/stripe-stand-in/stand-in.ts';
import { eventually } from '../support/processes.ts';
import { DevShop } from '../support/shop.ts';

let shop, stripe;

beforeAll(async () => {
  stripe = await startStripeStandIn();
  shop = await DevShop.start(
    {
      payments: { provider: 'stripe', merchantId: 'acct_test', timeout: '2s' },
      checkout: { answerWithin: '60s' },
    },
    {
      STRIPE_API_URL: stripe.url,
      STRIPE_SECRET_KEY: stripe.secretKey,
      STRIPE_WEBHOOK_SECRET: stripe.webhookSecret,
    },
  );
  stripe.settings.webhookUrl = `${shop.info.url}/psp/events`;
});
afterAll(async () => {
  await shop.close();
  await stripe.close();
});

async function pay(card = undefined) {
  const item = await shop.addProduct();
  const { id } = await shop.open(item);
  const { body: session } = await shop.buyer.complete(id, stripe.grantToken({ card }));
  const orderBecomes = (expected) =>
    eventually(async () => expect(await shop.ordersOf(id)).toMatchObject([expected]) ?? true);
  return { item, session, orderBecomes, intents: () => stripe.intentsOf(id) };
}

test('A7: a shared payment token buys, once, though replies are lost and Stripe limits the rate', async () => {
  stripe.inject('create', 'rate_limit');
  stripe.inject('confirm', 'lost_reply');
  stripe.inject('capture', 'error_after_effect');
  const { session, orderBecomes, intents } = await pay();
  await orderBecomes({ total: totalOf(session), payment: { provider: 'stripe', status: 'captured' } });
  expect(intents()).toMatchObject([{ status: 'succeeded', amount: totalOf(session) }]);
});

test("Stripe's decline is a payment_declined message", async () => {
  const { session } = await pay('pm_card_chargeDeclined');
  expect(session).toMatchObject({ status: 'ready_for_payment', messages: [{ code: 'payment_declined' }] });
});

test("Stripe's webhook ends a challenge", async () => {
  const { session, orderBecomes, intents } = await pay('pm_card_threeDSecure2Required');
  expect(session.status).toBe('authentication_required');
  stripe.answerChallenge(intents()[0].id, 'pass');
  await orderBecomes({ payment: { status: 'captured' } });
});

test("refunds and disputes in Stripe's dashboard reach the order, and a full refund restocks it", async () => {
  const { item, session, orderBecomes, intents } = await pay();
  await orderBecomes({ payment: { status: 'captured' } });
  await shop.admin.post(`/orders/${session.order.id}/refund`, { amount: 100 }, 'ours');
  stripe.dashboard.refund(intents()[0].id);
  await orderBecomes({ status: 'canceled', refunds: [{ amount: 100 }, { amount: totalOf(session) - 100 }] });
  expect(await shop.stockOf(item)).toEqual({ stock: 10, reserved: 0 });

  const disputed = await pay();
  await disputed.orderBecomes({ payment: { status: 'captured' } });
  stripe.dashboard.dispute(disputed.intents()[0].id, 'lost');
  await disputed.orderBecomes({ status: 'canceled', dispute: { status: 'lost' } });
  expect(await shop.run('reconcile')).toMatchObject({ code: 0 });
});

test('a refund that the bank later rejects becomes work for the operator, who can make it again', async () => {
  const { session, orderBecomes, intents } = await pay();
  const { body } = await shop.admin.post(`/orders/${session.order.id}/refund`, { amount: 100 }, 'bounces');
  await orderBecomes({ payment: { refunded: 100 } });
  const [{ reference }] = (await shop.ordersOf(session.id))[0].refunds;
  stripe.failRefund(intents()[0].id, reference);
  await orderBecomes({ payment: { refunded: 0 }, refunds: [{ status: 'failed' }] });

  const [task] = (await shop.admin.get('/payment_tasks')).body.data;
  expect(task).toMatchObject({ id: body.refunds[0].id, kind: 'refund', status: 'failed' });
  await shop.admin.post(`/payment_tasks/${task.id}/retry`);
  await orderBecomes({ payment: { refunded: 100 }, refunds: [{ status: 'succeeded' }] });
});
