import { Client, Connection } from '@temporalio/client';
import { SAMPLE_ADDRESS, SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import { startFeedHost } from '../feeds/feed-host.ts';
import { CARDS, lastEventOf, report, Shopper } from '../risk/shopper.ts';
import type { ModelStandIn } from '../support/model-stand-in.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import type { DevShop } from '../support/shop.ts';

export const SETTINGS = {
  checkout: { expiresAfter: '8s', challengeExpiresAfter: '2s', answerWithin: '2s' },
  payments: { timeout: '500ms' },
  webhooks: { firstRetryAfter: '200ms' },
  recovery: { waitAfterDecline: '100ms' },
};

const checkout = ({ id }: { id: string }) => `checkout-${id}`;

/** Every way through the workflows. Each walks one and returns the id of the workflow to record. */
export const PATHS: Record<string, (shop: DevShop, model: ModelStandIn) => Promise<string>> = {
  async purchase({ buyer }) {
    const { body: created } = await buyer.create({ items: [{ id: 'mug', quantity: 1 }] });
    const { body: session } = await buyer.update(created.id, {
      fulfillment_details: { address: SAMPLE_ADDRESS },
    });
    await buyer.complete(session.id, await buyer.tokenize(session));
    return checkout(session);
  },
  async 'declined-then-canceled'(shop) {
    const session = await shop.open('mug');
    await shop.buyer.complete(session.id, await shop.buyer.tokenize(session, SANDBOX_CARDS.declined));
    await shop.buyer.cancel(session.id);
    return checkout(session);
  },
  async 'total-changed-then-sold-out'(shop) {
    const item = await shop.addProduct();
    const session = await shop.open(item);
    for (const change of [{ price: 2100 }, { price: 2100, stock: 0 }]) {
      await shop.addProduct(change, item);
      await shop.buyer.complete(session.id, 'vt_unused');
    }
    await shop.buyer.cancel(session.id);
    return checkout(session);
  },
  async 'challenge-passed'(shop) {
    const { session, token, pass } = await shop.challenged('mug');
    await shop.buyer.complete(session.id, token);
    await pass();
    return checkout(session);
  },
  async 'challenge-passed-on-page'(shop) {
    const { session } = await shop.challenged('mug');
    const body = new URLSearchParams({ result: 'pass' });
    await fetch(/http\S+$/.exec(session.messages[0].content)[0], {
      method: 'POST',
      body,
      redirect: 'manual',
    });
    return checkout(session);
  },
  async 'challenges-failed-replaced-and-canceled'(shop) {
    const { buyer } = shop;
    const { session, token } = await shop.challenged('mug');
    const challenge = async () =>
      buyer.complete(session.id, await buyer.tokenize(session, SANDBOX_CARDS['3ds'], { max_amount: 1e6 }));
    await buyer.complete(session.id, token, { authentication_result: { outcome: 'failed' } });
    await challenge();
    await challenge();
    await buyer.update(session.id, { items: [{ id: 'mug', quantity: 2 }] });
    await challenge();
    await buyer.cancel(session.id);
    return checkout(session);
  },
  'challenge-and-checkout-expired': async (shop) => checkout((await shop.challenged('mug')).session),
  async 'stock-gone-after-authorization'(shop) {
    const item = await shop.addProduct();
    const { session, pass } = await shop.challenged(item);
    await shop.addProduct({ stock: 0 }, item);
    await pass();
    await shop.buyer.cancel(session.id);
    return checkout(session);
  },
  async 'outcome-unknown'(shop) {
    const session = await shop.open('mug');
    await shop.setFaults({ lost_reply_rate: 1 });
    await shop.buyer.complete(session.id, await shop.buyer.tokenize(session));
    await shop.setFaults();
    return checkout(session);
  },
  async refused(shop) {
    await shop.buyer.create({ items: [{ id: 'no-such-item', quantity: 1 }] });
    const { workflow } = new Client({
      connection: await Connection.connect({ address: shop.info.temporalAddress }),
    });
    return eventually(async () => {
      for await (const { workflowId } of workflow.list({ query: "CheckoutStatus = 'refused'" }))
        return workflowId;
    });
  },
  async 'agent-run-escalated-and-resumed'({ admin }, model) {
    const search = { calls: [{ name: 'search_catalog', arguments: { query: 'mug' } }] };
    model.reset(search, { text: 'Not JSON' }, { json: { summary: 'The mug.', productIds: ['mug'] } });
    const { id } = (await admin.post('/runs', { objective: 'Find a mug', budget: { steps: 1 } })).body;
    await eventually(async () => (await admin.post(`/runs/${id}/resume`, {})).status === 202);
    return id;
  },
  async 'agent-run-canceled'({ admin }, model) {
    model.reset({ hang: 'before_headers' });
    const { id } = (await admin.post('/runs', { objective: 'Find a mug' })).body;
    await eventually(() => model.requests.length > 0);
    await admin.post(`/runs/${id}/cancel`, {});
    return id;
  },
  async 'blocked-after-and-before-authorization'(shop) {
    const shopper = new Shopper(shop);
    const session = await shopper.buy(CARDS.fraudulent);
    await report(shop, { type: 'fraud_detected', email: shopper.email });
    await shopper.pay(session);
    await shop.buyer.cancel(session.id);
    return checkout(session);
  },
  async 'held-then-approved'(shop) {
    const { id, order } = await new Shopper(shop).buy(CARDS.doubtful);
    await shop.admin.post(`/orders/${order.id}/approve`);
    return `settlement-${id}`;
  },
  async 'recovery-message'(shop) {
    const shopper = await new Shopper(shop).consent();
    return `event-${(await lastEventOf(shop, (await shopper.buy(CARDS.declined)).id)).id}`;
  },
  async 'agent-run-conversation-turn'({ admin }, model) {
    const raise = { name: 'stage_price_update', arguments: { items: [{ product_id: 'mug', percent: 5 }] } };
    const lookUp = { name: 'get_listing', arguments: { product_id: 'mug' } };
    model.reset({ calls: [lookUp, raise] }, { text: 'It waits for you.' });
    const { id } = (await admin.post('/conversations', {})).body;
    return (await admin.post(`/conversations/${id}/messages`, { text: 'The mug up 5%' })).body.id;
  },
  async erasure(shop) {
    const shopper = new Shopper(shop);
    await shop.buyer.cancel((await shopper.open()).id);
    return `erasure-${(await shop.admin.post('/erasures', { email: shopper.email })).body.id}`;
  },
  async 'feed-push'(shop) {
    const [host, { id }] = await Promise.all([startFeedHost('token'), shop.addAgent()]);
    const path = `/agents/${id}/feed`;
    await shop.admin.send('PUT', path, { url: host.url, token: 'token', interval_seconds: 1 });
    await eventually(async () => (await shop.admin.get(path)).body.synced_at);
    await shop.admin.send('DELETE', path);
    return `feed-${id}`;
  },
  async settlement(shop) {
    const receiver = await startReceiver();
    receiver.answer = () => 503;
    const order = await shop.buy('mug', 1, (await shop.addAgent({ webhook_url: receiver.url })).buyer);
    await shop.admin.post(`/orders/${order.id}/ship`);
    await shop.admin.post(`/orders/${order.id}/cancel`);
    await shop.setFaults({ error_rate: 1 });
    await shop.admin.post(`/orders/${order.id}/refund`, { amount: 100 }, 'key');
    await shop.setFaults();
    await shop.buyer.psp.post(`/v1/payment_intents/${order.payment.id}/refund`, { amount: 50 });
    await eventually(
      async () => (await shop.ordersOf(order.checkout_session_id))[0].payment.refunded === 150,
    );
    receiver.answer = () => 200;
    return `settlement-${order.checkout_session_id}`;
  },
};
