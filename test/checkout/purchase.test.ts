import { createHmac } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import {
  AcpBuyer,
  passedAuthentication,
  SAMPLE_ADDRESS,
  SAMPLE_BUYER,
  SANDBOX_CARDS,
  totalOf,
} from '../../src/client/acp-buyer.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop } from '../support/shop.ts';

let shop, buyer, receiver;

beforeAll(async () => {
  receiver = await startReceiver();
  shop = await DevShop.start({ webhooks: { url: `${receiver.url}/shop-wide`, firstRetryAfter: '100ms' } });
  buyer = shop.buyer;
});
afterAll(async () => {
  receiver.close();
  await shop.close();
});

const codesIn = (session) => session.messages.map(({ code }) => code);
const sign = (secret, raw) => createHmac('sha256', secret).update(raw).digest('hex');
const challengeUrlIn = (session) => /http\S+$/.exec(session.messages[0].content)[0];

describe('a purchase', () => {
  test('goes from items to a captured charge, an order and a signed webhook', async () => {
    const agent = await shop.addAgent({ webhook_url: receiver.url });
    const [shirt, mug] = [await shop.addProduct({ price: 1999 }), await shop.addProduct({ price: 750 })];

    const items = [
      { id: shirt, quantity: 2, unit_amount: 1 },
      { id: mug, quantity: 1 },
    ];
    const created = await agent.buyer.create({ items });
    expect([created.status, created.body.status]).toEqual([201, 'not_ready_for_payment']);
    expect(created.body.messages).toMatchObject([
      { code: 'missing', param: '$.fulfillment_details.address' },
    ]);

    const { id } = created.body;
    await agent.buyer.update(id, { fulfillment_details: { address: SAMPLE_ADDRESS } });
    const choice = { type: 'shipping', shipping: { option_id: 'express', item_ids: [shirt, mug] } };
    const { body: ready } = await agent.buyer.update(id, { selected_fulfillment_options: [choice] });
    // 7.25% of 39.98 is 2.90, and of 7.50 is 0.54.
    expect(Object.fromEntries(ready.totals.map(({ type, amount }) => [type, amount]))).toEqual({
      items_base_amount: 4748,
      subtotal: 4748,
      fulfillment: 1499,
      tax: 344,
      total: 6591,
    });
    expect((await agent.buyer.get(id)).body).toEqual(ready);

    const { body: completed } = await agent.buyer.complete(id, await agent.buyer.tokenize(ready));
    expect(completed).toMatchObject({ status: 'completed', buyer: SAMPLE_BUYER });
    expect((await agent.buyer.get(id)).body).toEqual(completed);
    expect(await shop.paymentsBecome(id, 'captured')).toMatchObject([{ amount: 6591 }]);
    expect(await shop.ordersOf(id)).toMatchObject([
      { id: completed.order.id, status: 'confirmed', total: 6591 },
    ]);
    expect(await shop.stockOf(shirt)).toEqual({ stock: 8, reserved: 0 });

    const webhook = await eventually(() => receiver.accepted(id)[0]);
    expect(webhook).toMatchObject({
      path: '/webhooks',
      body: { type: 'order_create', data: { status: 'created' } },
    });
    expect(webhook.headers['merchant-signature']).toBe(sign(agent.webhook_secret, webhook.raw));
  });

  test('by an agent with no receiver is reported to the shop-wide one, again and again until it is taken', async () => {
    const session = await shop.open(await shop.addProduct());
    const tries = () => receiver.requests.filter(({ raw }) => raw.includes(session.id));
    receiver.answer = ({ raw }) => (raw.includes(session.id) && tries().length < 3 ? 500 : 200);
    await buyer.complete(session.id, await buyer.tokenize(session));

    const webhook = await eventually(() => receiver.accepted(session.id)[0]);
    expect(webhook.path).toBe('/webhooks/shop-wide');
    expect(webhook.headers['merchant-signature']).toBe(sign(shop.info.webhookSecret, webhook.raw));
    expect(tries().map(({ headers }) => headers['request-id'])).toEqual(
      Array(3).fill(webhook.headers['request-id']),
    );
  });

  test('of digital goods needs an email and no address', async () => {
    const { body: session } = await buyer.create({ items: [{ id: 'care-guide', quantity: 1 }] });
    expect(session.messages).toMatchObject([{ code: 'missing', param: '$.buyer.email' }]);
    expect(session.fulfillment_options).toMatchObject([{ type: 'digital' }]);
    expect((await buyer.complete(session.id, await buyer.tokenize(session))).body.status).toBe('completed');
  });

  test('is made by `evertill buy`, with and without 3DS', async () => {
    expect(await shop.run('buy')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Bought 1 x .*T-Shirt/),
    });
    const secured = await shop.run('buy', 'mug', '--card', '3ds');
    expect(secured).toMatchObject({ code: 0, stdout: expect.stringMatching(/Pass 3DS +completed/) });
    expect(secured.stdout).toContain(`${shop.info.temporalUiUrl}/namespaces/default/workflows/checkout-cs_`);
    expect(await shop.run('buy', '--card', 'declined')).toMatchObject({ code: 1 });
  });
});

describe('nothing is charged', () => {
  test('for a declined card, and another card then pays', async () => {
    const item = await shop.addProduct();
    const session = await shop.open(item);
    const declined = await buyer.complete(session.id, await buyer.tokenize(session, SANDBOX_CARDS.declined));
    expect([declined.status, declined.body.status]).toEqual([200, 'ready_for_payment']);
    expect(codesIn(declined.body)).toEqual(['payment_declined']);
    expect(await shop.stockOf(item)).toEqual({ stock: 10, reserved: 0 });

    const { body } = await buyer.complete(session.id, await buyer.tokenize(session));
    expect(body).toMatchObject({ status: 'completed', messages: [] });
    await shop.paymentsBecome(session.id, 'declined', 'captured');
  });

  test("A1: for a made-up token, or for another session's", async () => {
    const item = await shop.addProduct();
    const [session, other] = [await shop.open(item), await shop.open(item)];
    for (const token of ['vt_nonsense', await buyer.tokenize(other)]) {
      const { status, body } = await buyer.complete(session.id, token);
      expect([status, body.status, codesIn(body)]).toEqual([200, 'ready_for_payment', ['payment_declined']]);
    }
    expect(await shop.ordersOf(session.id)).toEqual([]);
    expect([...(await shop.paymentsOf(session.id)), ...(await shop.paymentsOf(other.id))]).toEqual([]);
  });

  test('for a total that the buyer has not seen', async () => {
    const item = await shop.addProduct({ price: 2000 });
    const session = await shop.open(item);
    const token = await buyer.tokenize(session, SANDBOX_CARDS.approved, { max_amount: 100_000 });
    await shop.addProduct({ price: 3000 }, item);

    const { body: repriced } = await buyer.complete(session.id, token);
    expect(repriced).toMatchObject({ status: 'ready_for_payment', messages: [{ param: '$.totals' }] });
    expect(totalOf(repriced)).toBe(3000 + 218 + 499);
    expect(await shop.paymentsOf(session.id)).toEqual([]);

    await buyer.complete(session.id, token);
    expect(await shop.paymentsBecome(session.id, 'captured')).toMatchObject([{ amount: totalOf(repriced) }]);
  });

  test('while something is missing or out of stock', async () => {
    const item = await shop.addProduct({ stock: 3 });
    const { body: session } = await buyer.create({
      items: [2, 2].map((quantity) => ({ id: item, quantity })),
    });
    const { status, body } = await buyer.complete(session.id, await buyer.tokenize(session));
    expect([status, body.status, codesIn(body)]).toEqual([
      200,
      'not_ready_for_payment',
      ['out_of_stock', 'missing'],
    ]);
    expect(await shop.paymentsOf(session.id)).toEqual([]);
  });

  test('for a session that was canceled', async () => {
    const session = await shop.open(await shop.addProduct());
    const canceled = await buyer.cancel(session.id, undefined, 'cancel-key');
    expect([canceled.status, canceled.body.status]).toEqual([200, 'canceled']);
    expect((await buyer.cancel(session.id, undefined, 'cancel-key')).body).toEqual(canceled.body);

    const later = [
      buyer.cancel(session.id),
      buyer.update(session.id, {}),
      buyer.complete(session.id, 'vt_x'),
    ];
    expect((await Promise.all(later)).map(({ status }) => status)).toEqual([405, 405, 405]);
  });
});

describe('a 3DS challenge', () => {
  test('holds the stock, and is passed by a second complete with a key of its own', async () => {
    const item = await shop.addProduct();
    const session = await shop.open(item);
    const token = await buyer.tokenize(session, SANDBOX_CARDS['3ds']);
    const { body } = await buyer.complete(session.id, token, {}, 'first');
    expect(body).toMatchObject({
      status: 'authentication_required',
      authentication_metadata: { directory_server: 'visa' },
    });
    expect(await shop.stockOf(item)).toEqual({ stock: 10, reserved: 1 });

    const passed = { authentication_result: passedAuthentication() };
    expect(await buyer.complete(session.id, token)).toMatchObject({
      status: 400,
      body: { code: 'requires_3ds', param: '$.authentication_result' },
    });
    expect((await buyer.complete(session.id, token, passed, 'first')).status).toBe(409);
    expect((await buyer.get(session.id)).body.status).toBe('authentication_required');

    expect((await buyer.complete(session.id, token, passed, 'second')).body.status).toBe('completed');
    await shop.paymentsBecome(session.id, 'captured');
    expect(await shop.stockOf(item)).toEqual({ stock: 9, reserved: 0 });
  });

  test("is passed on the PSP's page, with no further call from the agent", async () => {
    const { session } = await shop.challenged(await shop.addProduct());
    const body = new URLSearchParams({ result: 'pass' });
    await fetch(challengeUrlIn(session), { method: 'POST', body, redirect: 'manual' });
    await shop.paymentsBecome(session.id, 'captured');
    expect((await buyer.get(session.id)).body.status).toBe('completed');
  });

  test('that fails is a decline, and frees the stock', async () => {
    const item = await shop.addProduct();
    const { session, token } = await shop.challenged(item);
    const { body } = await buyer.complete(session.id, token, {
      authentication_result: { outcome: 'failed' },
    });
    expect([body.status, codesIn(body)]).toEqual(['ready_for_payment', ['payment_declined']]);
    await shop.paymentsBecome(session.id, 'voided');
    expect(await shop.stockOf(item)).toEqual({ stock: 10, reserved: 0 });
  });

  test("is not passed by the agent's word alone", async () => {
    const { session, token } = await shop.challenged(await shop.addProduct());
    const bare = await buyer.complete(session.id, token, {
      authentication_result: { outcome: 'authenticated' },
    });
    expect(bare).toMatchObject({ status: 400, body: { param: '$.authentication_result.outcome_details' } });

    const forged = passedAuthentication();
    forged.outcome_details.three_ds_cryptogram = '?';
    const { body } = await buyer.complete(session.id, token, { authentication_result: forged });
    expect(codesIn(body)).toEqual(['payment_declined']);
    expect(await shop.ordersOf(session.id)).toEqual([]);
  });

  test('outlasts a change of buyer, but is voided by a change of amount', async () => {
    const item = await shop.addProduct();
    const { session, pass } = await shop.challenged(item);
    const renamed = await buyer.update(session.id, { buyer: { ...SAMPLE_BUYER, first_name: 'Another' } });
    expect(renamed.body.status).toBe('authentication_required');

    const { body } = await buyer.update(session.id, { items: [{ id: item, quantity: 2 }] });
    expect(body.status).toBe('ready_for_payment');
    await shop.paymentsBecome(session.id, 'voided');
    expect((await pass()).body.status).toBe('ready_for_payment');
    expect(await shop.stockOf(item)).toEqual({ stock: 10, reserved: 0 });
  });

  test('is voided if the merchant takes the reserved stock away meanwhile', async () => {
    const item = await shop.addProduct();
    const { session, pass } = await shop.challenged(item);
    await shop.addProduct({ stock: 0 }, item);
    expect(codesIn((await pass()).body)).toContain('out_of_stock');
    await shop.paymentsBecome(session.id, 'voided');
    expect(await shop.stockOf(item)).toEqual({ stock: 0, reserved: 0 });
  });
});

describe('under a race', () => {
  test('20 completes with different keys and tokens give one order and one charge', async () => {
    const item = await shop.addProduct();
    const session = await shop.open(item);
    const tokens = await Promise.all(Array.from({ length: 20 }, () => buyer.tokenize(session)));
    const replies = await Promise.all(tokens.map((token) => buyer.complete(session.id, token)));

    const orders = await shop.ordersOf(session.id);
    expect(orders).toHaveLength(1);
    expect(replies.map(({ body }) => body.order?.id)).toEqual(Array(20).fill(orders[0].id));
    await shop.paymentsBecome(session.id, 'captured');
    expect(await shop.stockOf(item)).toEqual({ stock: 9, reserved: 0 });
  });

  test('50 buyers for 5 units give 5 orders and 5 charges', async () => {
    const item = await shop.addProduct({ stock: 5 });
    const sessions = await Promise.all(Array.from({ length: 50 }, () => shop.open(item)));
    const tokens = await Promise.all(sessions.map((session) => buyer.tokenize(session)));
    const replies = await Promise.all(sessions.map(({ id }, index) => buyer.complete(id, tokens[index])));

    const ended = replies.map(({ body }) => body);
    expect(ended.filter(({ order }) => order)).toHaveLength(5);
    for (const session of ended) {
      expect(codesIn(session)).toEqual(session.order ? [] : ['out_of_stock']);
      expect(await shop.ordersOf(session.id)).toHaveLength(session.order ? 1 : 0);
      await shop.paymentsBecome(session.id, ...(session.order ? ['captured'] : []));
    }
    expect(await shop.stockOf(item)).toEqual({ stock: 0, reserved: 0 });
  });
});

describe('an idempotency key', () => {
  test('gives simultaneous and later repeats the first answer, and another body a conflict', async () => {
    const item = await shop.addProduct();
    const body = { items: [{ id: item, quantity: 1 }] };
    const [first, twin] = await Promise.all([buyer.create(body, 'k1'), buyer.create(body, 'k1')]);
    expect(twin.body).toEqual(first.body);

    const { id } = first.body;
    const { body: ready } = await buyer.update(
      id,
      { fulfillment_details: { address: SAMPLE_ADDRESS } },
      'k2',
    );
    const token = await buyer.tokenize(ready);
    const completed = await buyer.complete(id, token, {}, 'k3');
    await shop.paymentsBecome(id, 'captured');

    const reordered = await buyer.create({ items: [{ quantity: 1, id: item }] }, 'k1');
    expect(reordered).toMatchObject({
      status: 201,
      headers: { 'idempotency-key': 'k1', 'idempotent-replayed': 'true' },
    });
    expect(reordered.body).toEqual(first.body);
    expect((await buyer.complete(id, token, {}, 'k3')).body).toEqual(completed.body);

    const changed = [
      buyer.create({ items: [{ id: item, quantity: 2 }] }, 'k1'),
      buyer.update(id, { buyer: SAMPLE_BUYER }, 'k2'),
      buyer.complete(id, 'vt_other', {}, 'k3'),
    ];
    for (const reply of await Promise.all(changed)) {
      expect(reply).toMatchObject({
        status: 409,
        body: { type: 'invalid_request', code: 'idempotency_conflict' },
      });
    }
  });

  test('belongs to one agent', async () => {
    const body = { items: [{ id: 'mug', quantity: 1 }] };
    const other = await shop.addAgent();
    expect((await other.buyer.create(body, 'shared')).body.id).not.toBe(
      (await buyer.create(body, 'shared')).body.id,
    );
  });
});

describe('access', () => {
  test("another agent's session is a 404 on every route, open, challenged or closed", async () => {
    const item = await shop.addProduct();
    const { buyer: stranger } = await shop.addAgent();
    const challenged = await shop.challenged(item);
    const ids = [
      (await shop.open(item)).id,
      challenged.session.id,
      (await shop.buy(item)).checkout_session_id,
    ];

    for (const id of [...ids, `cs_${'0'.repeat(32)}`, 'nonsense']) {
      const replies = await Promise.all([
        stranger.get(id),
        stranger.update(id, { buyer: SAMPLE_BUYER }),
        stranger.complete(id, challenged.token),
        stranger.complete(id, challenged.token, { authentication_result: passedAuthentication() }),
        stranger.cancel(id),
      ]);
      expect(replies.map(({ status, body }) => [status, body])).toEqual(
        Array(5).fill([404, replies[0].body]),
      );
    }
    const statuses = await Promise.all(ids.map(async (id) => (await buyer.get(id)).body.status));
    expect(statuses).toEqual(['ready_for_payment', 'authentication_required', 'completed']);
  });

  test('a key works in either header; an unknown one is a 401, and a disabled one a 403', async () => {
    const agent = await shop.addAgent();
    const body = { items: [{ id: 'mug', quantity: 1 }] };
    const create = (headers) => agent.buyer.shop.send('POST', '/checkout_sessions', body, headers);
    expect((await create({ Authorization: undefined, 'X-API-Key': agent.key })).status).toBe(201);
    expect((await create({ Authorization: undefined })).status).toBe(401);
    expect((await new AcpBuyer({ ...shop.info, agentKey: shop.info.operatorKey }).create(body)).status).toBe(
      401,
    );
    expect((await agent.buyer.shop.get('/admin/orders')).status).toBe(401);

    await shop.admin.send('PATCH', `/agents/${agent.id}`, { disabled: true });
    expect((await create()).status).toBe(403);
  });
});
