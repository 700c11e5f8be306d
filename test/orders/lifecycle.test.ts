import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { signEvent } from '../../src/sandbox-psp/wire.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop, PROCESSES } from '../support/shop.ts';

let shop, buyer, receiver;

beforeAll(async () => {
  receiver = await startReceiver();
  shop = await DevShop.start({
    payments: { capture: 'on_shipment' },
    webhooks: { firstRetryAfter: '100ms', retryFor: '4s', timeout: '60s' },
  });
  ({ buyer } = await shop.addAgent({ webhook_url: receiver.url }));
});
afterEach(async () => {
  receiver.answer = () => 200;
  await shop.setFaults();
});
afterAll(async () => {
  receiver.close();
  await shop.close();
});

async function placed(quantity = 1) {
  const item = await shop.addProduct();
  const order = await shop.buy(item, quantity, buyer);
  const checkoutId = order.checkout_session_id;
  const read = async () => (await shop.admin.get(`/orders/${order.id}`)).body;
  return {
    item,
    order,
    checkoutId,
    read,
    act: (action, body = {}, key = undefined) => shop.admin.post(`/orders/${order.id}/${action}`, body, key),
    inDashboard: (action, body = {}) =>
      buyer.psp.post(`/v1/payment_intents/${order.payment.id}/${action}`, body),
    becomes: (expected) => eventually(async () => expect(await read()).toMatchObject(expected) ?? true),
    heard: (count) =>
      eventually(() => receiver.accepted(checkoutId).length >= count).then(() =>
        receiver
          .accepted(checkoutId)
          .map(({ body: { type, data } }) => [type, data.status, ...data.refunds.map((r) => r.amount)]),
      ),
  };
}

const listed = (path, checkoutId, status) =>
  eventually(async () => {
    const { data } = (await shop.admin.get(path)).body;
    return data.find((each) => each.checkout_session_id === checkoutId && each.status === status);
  });

describe('an order', () => {
  test('is captured by its first shipment, and reports each step once and in order', async () => {
    const { order, checkoutId, act, heard } = await placed(3);
    await shop.paymentsBecome(checkoutId, 'authorized');

    const part = { lines: [{ line_id: 'li_1', quantity: 1 }], carrier: 'Post', tracking_number: 'T1' };
    const [first, repeat] = [await act('ship', part, 'ship-1'), await act('ship', part, 'ship-1')];
    expect(first.body).toMatchObject({ status: 'partially_shipped', payment: { status: 'captured' } });
    expect(repeat.body.shipments).toMatchObject([{ tracking_number: 'T1', lines: part.lines }]);
    expect(await shop.paymentsBecome(checkoutId, 'captured')).toMatchObject([
      { amount_captured: order.total },
    ]);

    expect((await act('ship')).body.shipments[1].lines).toEqual([{ line_id: 'li_1', quantity: 2 }]);
    await Promise.all([
      act('refund', { amount: 500 }, 'refund-1'),
      act('refund', { amount: 500 }, 'refund-1'),
    ]);
    await act('deliver');
    expect((await act('deliver')).body).toMatchObject({ status: 'delivered', payment: { refunded: 500 } });

    expect(await heard(5)).toEqual([
      ['order_create', 'created'],
      ['order_update', 'shipped'],
      ['order_update', 'shipped'],
      ['order_update', 'shipped', 500],
      ['order_update', 'fulfilled', 500],
    ]);
  });

  test('that is canceled is voided and restocked, once', async () => {
    const { item, checkoutId, act, heard } = await placed(2);
    const replies = await Promise.all([act('cancel'), act('cancel')]);
    expect(replies.map(({ body }) => body.status)).toEqual(['canceled', 'canceled']);
    await shop.paymentsBecome(checkoutId, 'voided');
    expect(await shop.stockOf(item)).toEqual({ stock: 10, reserved: 0 });
    expect((await heard(2))[1]).toEqual(['order_update', 'canceled']);
    expect(await act('ship')).toMatchObject({ status: 409, body: { code: 'order_canceled' } });
  });

  test('of digital goods is captured at once, and refunded when canceled', async () => {
    const { body: session } = await buyer.create({ items: [{ id: 'care-guide', quantity: 1 }] });
    const { body } = await buyer.complete(session.id, await buyer.tokenize(session));
    await shop.paymentsBecome(session.id, 'captured');
    await shop.admin.post(`/orders/${body.order.id}/cancel`);
    await shop.paymentsBecome(session.id, 'refunded');
  });

  test('is never refunded above its capture, however refunds race', async () => {
    const { order, checkoutId, act } = await placed();
    expect((await act('refund')).body.code).toBe('nothing_captured');
    await act('ship');
    const amount = Math.floor(order.total * 0.4);
    const replies = await Promise.all([1, 2, 3, 4, 5].map((n) => act('refund', { amount }, `race-${n}`)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 409, 409, 409]);

    expect((await act('refund')).body.payment).toMatchObject({ refunded: order.total, refundable: 0 });
    await shop.paymentsBecome(checkoutId, 'refunded');
  });

  test('refuses what cannot be done, and stays as it was', async () => {
    const { order, act, read } = await placed(2);
    await act('ship', { lines: [{ line_id: 'li_1', quantity: 1 }] }, 'used');
    const before = await read();
    const replies = [
      await act('refund', { amount: order.total + 1 }, 'a'),
      await act('refund', { amount: 100 }),
      await act('refund', { amount: 0.5 }, 'b'),
      await act('ship', { lines: [{ line_id: 'li_1', quantity: 2 }] }, 'c'),
      await act('ship', {}, 'used'),
      await act('deliver'),
      await act('cancel'),
    ];
    expect(replies.map(({ status, body }) => `${status} ${body.code}`)).toEqual([
      '409 refund_too_large',
      '400 idempotency_key_required',
      '400 invalid',
      '409 too_many_units',
      '409 idempotency_conflict',
      '409 not_all_shipped',
      '409 order_shipped',
    ]);
    expect(await read()).toEqual(before);
  });
});

describe('what happens at the PSP', () => {
  test('a void cancels and restocks an unshipped order', async () => {
    const { item, inDashboard, becomes } = await placed();
    await inDashboard('void');
    await becomes({ status: 'canceled', payment: { status: 'voided' } });
    expect(await shop.stockOf(item)).toEqual({ stock: 10, reserved: 0 });
  });

  test('a refund and a dispute are recorded', async () => {
    const { act, inDashboard, becomes, heard } = await placed();
    await act('ship');
    await inDashboard('refund', { amount: 300 });
    expect((await heard(3))[2]).toEqual(['order_update', 'shipped', 300]);
    await inDashboard('dispute');
    await becomes({ status: 'shipped', payment: { refunded: 300 }, dispute: { status: 'open' } });
  });

  test('a forged event is refused, and a repeated one is not taken', async () => {
    const { order, read } = await placed();
    const event = JSON.stringify({
      id: 'evt_1',
      type: 'payment_intent.changed',
      payment_intent_id: order.payment.id,
    });
    const send = (key) =>
      buyer.shop.send('POST', '/psp/events', event, {
        'Sandbox-Signature': signEvent(key, event, Math.floor(Date.now() / 1000)),
      });
    expect(await send('another key')).toMatchObject({ status: 400, body: { code: 'invalid_signature' } });
    expect((await send(shop.info.pspKey)).body).toEqual({ accepted: true });
    expect((await send(shop.info.pspKey)).body).toEqual({ accepted: false, reason: 'duplicate' });
    expect(await read()).toEqual(order);
  });
});

describe('work for the operator', () => {
  test('a capture with no answer is listed, and a retry finishes it', async () => {
    const { checkoutId, act, becomes } = await placed();
    await shop.setFaults({ error_rate: 1 });
    expect((await act('ship')).body.payment.status).toBe('capturing');
    const task = await listed('/payment_tasks', checkoutId, 'stuck');
    expect(task).toMatchObject({ kind: 'capture', error: expect.stringContaining('500') });

    await shop.setFaults();
    await shop.admin.post(`/payment_tasks/${task.id}/retry`);
    await becomes({ payment: { status: 'captured' } });
    expect((await shop.admin.get('/payment_tasks')).body.data).toEqual([]);
  });

  test('a capture that the PSP refuses stays listed, and fails `reconcile`, until it is resolved', async () => {
    expect(await shop.run('reconcile')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(' 0 differ'),
    });
    const { order, checkoutId, act, inDashboard } = await placed();
    await shop.setFaults({ error_rate: 1 });
    await act('ship');
    await inDashboard('void');
    await shop.setFaults();
    const task = await listed('/payment_tasks', checkoutId, 'failed');

    const { code, stdout } = await shop.run('reconcile', '--json');
    expect(code).toBe(1);
    expect(JSON.parse(stdout).differences).toMatchObject([
      { code: 'order_without_payment', orderId: order.id },
    ]);

    const resolved = await shop.admin.post(`/payment_tasks/${task.id}/resolve`, { note: 'Paid by transfer' });
    expect(resolved.body).toMatchObject({ status: 'resolved', note: 'Paid by transfer' });
    expect((await shop.admin.get('/payment_tasks')).body.data).toEqual([]);
  });

  test('`reconcile` finds a charge that has no order', async () => {
    const session = await shop.open(await shop.addProduct());
    const charge = {
      token: await buyer.tokenize(session),
      amount: 100,
      currency: 'usd',
      checkout_session_id: session.id,
    };
    await buyer.psp.post('/agentic_commerce/create_and_process_payment_intent', {
      ...charge,
      capture_method: 'automatic',
    });
    expect(await shop.run('reconcile')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(new RegExp(`charge_without_order .* ${session.id}`)),
    });
  });
});

describe('a webhook', () => {
  test('that is never taken is listed as dead, and is redelivered with the order as it is now', async () => {
    receiver.answer = () => 503;
    const { checkoutId, act, heard } = await placed();
    const dead = await listed('/webhooks', checkoutId, 'dead');
    expect(dead).toMatchObject({ event: 'created', error: 'The receiver answered 503' });
    expect(dead.attempts).toBeGreaterThan(1);

    receiver.answer = () => 200;
    await act('ship');
    await heard(1);
    await shop.admin.post(`/webhooks/${dead.id}/redeliver`);
    expect(await heard(2)).toEqual([
      ['order_update', 'shipped'],
      ['order_create', 'shipped'],
    ]);
    expect((await shop.admin.post(`/webhooks/${dead.id}/redeliver`)).status).toBe(409);
  });

  test('waits for the one before it', async () => {
    const { promise: gate, open } = gated();
    receiver.answer = () => gate;
    const { checkoutId, act, heard } = await placed();
    await act('ship');
    await act('deliver');
    await eventually(() => receiver.requests.some(({ raw }) => raw.includes(checkoutId)));
    expect(receiver.requests.filter(({ raw }) => raw.includes(checkoutId))).toHaveLength(1);
    open(200);
    expect((await heard(3)).map(([, status]) => status)).toEqual(['created', 'shipped', 'fulfilled']);
  });

  test('to a receiver that hangs holds up no other agent, and only so many are sent to it at once', async () => {
    const hanging = await startReceiver();
    const { promise: gate, open } = gated();
    hanging.answer = () => gate;
    const { buyer: slow } = await shop.addAgent({ webhook_url: hanging.url });
    const item = await shop.addProduct({ stock: 100 });
    for (let batch = 0; batch < 4 * PROCESSES; batch++)
      await Promise.all(Array.from({ length: 9 }, () => shop.buy(item, 1, slow)));

    expect(await (await placed()).heard(1)).toEqual([['order_create', 'created']]);
    expect(hanging.requests.length).toBeLessThanOrEqual(32 * PROCESSES);
    open(200);
    await eventually(() => hanging.accepted('order_create').length >= 36 * PROCESSES);
    hanging.close();
  });
});

function gated() {
  let open;
  return { promise: new Promise((resolve) => (open = resolve)), open };
}
