import { createHmac } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import { ACP_VERSIONS, amountOf, VersionedBuyer } from '../support/acp-buyers.ts';
import { FULFILLMENT } from '../acp/settings.ts';
import { startFeedHost } from '../feeds/feed-host.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop, type Json } from '../support/shop.ts';
import { officialSchemas, readSpec, SPECS } from './acp-specs.ts';

let shop: DevShop, receiver, agent, item: string;
beforeAll(async () => {
  [shop, receiver] = await Promise.all([DevShop.start(FULFILLMENT), startReceiver()]);
  agent = await shop.addAgent({ webhook_url: receiver.url });
  item = await shop.addProduct({ price: 1999, stock: 1000, image_url: 'https://shop.example/item.png' });
});
afterAll(async () => {
  receiver?.close();
  await shop?.close();
});

const sum = (amounts: number[]) => amounts.reduce((a, b) => a + b, 0);

function expectTotalsToAddUp({ totals, line_items }: Json) {
  const total = (type) => amountOf(totals, type);
  const lines = line_items.map((line) => {
    if (!line.totals) return line;
    const [base_amount, discount, subtotal, tax, total] = [
      'items_base_amount',
      'items_discount',
      'subtotal',
      'tax',
      'total',
    ].map((type) => amountOf(line.totals, type));
    return { base_amount, discount, subtotal, tax, total };
  });
  for (const line of lines) {
    expect(line.subtotal).toBe(line.base_amount - line.discount);
    expect(line.total).toBe(line.subtotal + line.tax);
  }
  expect(total('items_base_amount')).toBe(sum(lines.map((line) => line.base_amount)));
  expect(total('subtotal')).toBe(total('items_base_amount') - total('items_discount'));
  // California, where these tests ship to, does not tax shipping.
  expect(total('tax')).toBe(sum(lines.map((line) => line.tax)));
  expect(total('total')).toBe(
    total('subtotal') - total('discount') + total('fulfillment') + total('tax') + total('fee'),
  );
  expect(total('total')).toBeGreaterThan(0);
}

describe.each(ACP_VERSIONS)('ACP %s', (version) => {
  const { faultsIn, faultsInWebhook } = officialSchemas(version);

  /** Runs a story, and then holds every answer in it to the schemas. */
  const story = (tell: (buyer: VersionedBuyer) => Promise<void>) => async () => {
    const buyer = new VersionedBuyer(shop, version, agent.key);
    await tell(buyer);
    for (const { status, body } of buyer.exchanges) {
      const session = body.status === 'completed' ? 'CheckoutSessionWithOrder' : 'CheckoutSession';
      expect(faultsIn(body, status < 300 ? session : 'Error')).toEqual([]);
      if (status < 300) expectTotalsToAddUp(body);
    }
  };

  async function webhooksOf(id: string, count: number) {
    await eventually(() => receiver.accepted(id).length >= count);
    return receiver.accepted(id).map(({ body, raw, headers }) => {
      expect(faultsInWebhook(body)).toEqual([]);
      const sign = (text) => createHmac('sha256', agent.webhook_secret).update(text).digest('hex');
      const time = /^t=(\d+)/.exec(headers['merchant-signature'])?.[1];
      expect(headers['merchant-signature']).toBe(
        version >= '2026-04-17' ? `t=${time},v1=${sign(`${time}.${raw}`)}` : sign(raw),
      );
      if (body.data.totals) expectTotalsToAddUp(body.data);
      return body;
    });
  }

  test(
    'a plain purchase, through to delivery and a refund',
    story(async (buyer) => {
      const items = [
        { id: item, quantity: 3 },
        { id: 'care-guide', quantity: 1 },
      ];
      const { body: created, status } = await buyer.post('', buyer.order(items));
      expect([status, created.status]).toEqual([201, 'not_ready_for_payment']);
      await buyer.post(`/${created.id}`, { ...buyer.address(), buyer: buyer.payment('').buyer });
      const { body: ready } = await buyer.post(`/${created.id}`, buyer.choice('express'));
      expect([ready.status, amountOf(ready.totals, 'fulfillment')]).toEqual(['ready_for_payment', 1499]);
      const paid = await buyer.pay(ready);
      expect([paid.status, paid.body.status]).toEqual([200, 'completed']);
      expect(await buyer.read(created.id)).toEqual(paid.body);
      expect((await buyer.post(`/${created.id}/cancel`)).status).toBe(405);
      const [payment] = await shop.paymentsBecome(created.id, 'captured');
      expect(payment.amount).toBe(amountOf(ready.totals, 'total'));

      const order = `/orders/${paid.body.order.id}`;
      const tracking = { carrier: 'Post', tracking_number: '1Z', tracking_url: 'https://post.example/1Z' };
      for (const [command, body] of [
        ['ship', tracking],
        ['deliver', {}],
        ['refund', { amount: 500 }],
      ] as const)
        expect((await shop.admin.post(`${order}/${command}`, body, created.id)).status).toBeLessThan(300);
      await eventually(() =>
        receiver.accepted(created.id).some(({ raw }) => /original_payment|amount_refunded/.test(raw)),
      );
      const [first, second, ...later] = await webhooksOf(created.id, 4);
      expect([first.type, first.data.status]).toEqual(['order_create', 'created']);
      expect([second.type, second.data.status]).toEqual(['order_update', 'shipped']);
      expect(later.at(-1).data.status).toBe(buyer.since('2026-04-17') ? 'completed' : 'fulfilled');
    }),
  );

  test(
    'a declined purchase, and then another card',
    story(async (buyer) => {
      const session = await buyer.open(item);
      const { status, body } = await buyer.pay(session, SANDBOX_CARDS.declined);
      expect([status, body.status, body.messages[0].code]).toEqual([
        200,
        'ready_for_payment',
        'payment_declined',
      ]);
      expect(await shop.ordersOf(session.id)).toEqual([]);
      expect((await buyer.pay(session)).body.status).toBe('completed');
      await webhooksOf(session.id, 1);
    }),
  );

  test(
    'a purchase with 3DS',
    story(async (buyer) => {
      const session = await buyer.open(item);
      const challenged = await buyer.pay(session, SANDBOX_CARDS['3ds']);
      expect(challenged.body.messages[0].code).toBe('requires_3ds');
      const unanswered = await challenged.again({});
      if (!buyer.since('2025-12-12')) {
        expect([unanswered.status, unanswered.body.status]).toEqual([200, 'not_ready_for_payment']);
        expect(unanswered.body.messages[0].content).toContain(shop.info.pspUrl);
        return;
      }
      expect(challenged.body).toMatchObject({
        status: 'authentication_required',
        authentication_metadata: {},
      });
      expect([unanswered.status, unanswered.body.code]).toEqual([400, 'requires_3ds']);
      expect((await challenged.pass()).body.status).toBe('completed');
      await shop.paymentsBecome(session.id, 'captured');
      await webhooksOf(session.id, 1);
    }),
  );

  test(
    'a canceled purchase, and a canceled order',
    story(async (buyer) => {
      const session = await buyer.open(item);
      expect((await buyer.post(`/${session.id}/cancel`)).body.status).toBe('canceled');
      expect((await buyer.pay(session)).status).toBe(405);
      expect((await buyer.post(`/${session.id}`, buyer.address())).status).toBe(405);

      const { body } = await buyer.pay(await buyer.open(item));
      await shop.admin.post(`/orders/${body.order.id}/cancel`, { reason: 'Asked for' });
      expect((await webhooksOf(body.id, 2)).at(-1).data.status).toBe('canceled');
    }),
  );

  test(
    'errors and messages',
    story(async (buyer) => {
      const short = await buyer.open(item, 5000);
      expect(short.messages[0].code).toBe('out_of_stock');
      const abroad = {
        name: 'Test Buyer',
        line_one: '1 Example',
        city: 'Tokyo',
        state: '13',
        country: 'JP',
        postal_code: '100',
      };
      expect((await buyer.post(`/${short.id}`, buyer.address(abroad))).body.messages).toHaveLength(2);
      await buyer.post('', buyer.order([{ id: item, quantity: 1 }]), `key-${version}`);
      const statuses = [
        await buyer.post('', buyer.order([{ id: item, quantity: 2 }]), `key-${version}`),
        await buyer.post('', buyer.order([{ id: 'nothing', quantity: 1 }])),
        await buyer.post('', '{'),
        await buyer.post('/cs_unknown', {}),
        await buyer.send('POST', '/checkout_sessions', {}, { Authorization: 'Bearer unknown' }),
      ].map(({ status }) => status);
      expect(statuses).toEqual([buyer.since('2026-04-17') ? 422 : 409, 400, 400, 404, 401]);
    }),
  );

  test(
    'a session that the newest version opened, with codes and each kind of option',
    story(async (buyer) => {
      const newest = new VersionedBuyer(shop, '2026-04-17', agent.key);
      const { id } = await newest.open(item, 2, {
        buyer: { email: 'buyer@example.com', full_name: 'Test Buyer' },
        discounts: { codes: ['10off', 'FIVE', 'SHIPFREE', 'UNKNOWN'] },
      });
      for (const [option, type] of [
        ['counter', 'pickup'],
        ['courier', 'local_delivery'],
      ]) {
        const { body } = await newest.post(`/${id}`, newest.choice(option, type));
        const seen = await buyer.read(id);
        expect([seen.status, seen.totals]).toEqual(['ready_for_payment', body.totals]);
        expect(seen.fulfillment_options.map((each) => each.id)).toContain(option);
      }
    }),
  );

  test('takes every valid request in the example files', async () => {
    const buyer = new VersionedBuyer(shop, version, agent.key);
    const files = readdirSync(`${SPECS}/${version}/examples`, { recursive: true, encoding: 'utf8' });
    const examples = files
      .filter((file) => file.endsWith('.json') && !/delegate|feed/.test(file))
      .flatMap((file) => Object.entries<Json>(readSpec(version, `examples/${file}`)))
      .filter(([name]) => name.includes('request') && !name.startsWith('error') && !name.startsWith('get'))
      .map(([name, example]) => [name, example.params?.arguments.payload ?? example]);

    const taken = [];
    for (const [name, example] of examples) {
      const write = /^(update|complete|cancel)/.exec(name)?.[1] ?? 'create';
      const schema = {
        create: 'CheckoutSessionCreateRequest',
        update: 'CheckoutSessionUpdateRequest',
        complete: 'CheckoutSessionCompleteRequest',
        cancel: 'CancelSessionRequest',
      }[write];
      // The first version has no schema for cancel, and no example of it.
      if (faultsIn(example, schema).length > 0) continue;
      const session = await buyer.open(item);
      const token = await buyer.tokenize(session);
      const body = JSON.stringify(example)
        .replace(/"item_\d+"/g, `"${item}"`)
        .replace(/fulfillment_option_\d+/, 'express')
        .replace(/"(card_tokenized|seller_pm_\d+)"/, '"sandbox"')
        .replace(/"(spt|vt)_\w+"/, `"${token}"`);
      const path = { create: '', update: `/${session.id}` }[write] ?? `/${session.id}/${write}`;
      const reply = await buyer.post(path, body);
      expect([name, reply.status]).toEqual([name, write === 'create' ? 201 : 200]);
      expect(faultsIn(reply.body, 'CheckoutSession')).toEqual([]);
      taken.push(name);
    }
    expect(taken).toHaveLength(
      { '2025-09-29': 3, '2025-12-12': 7, '2026-01-16': 8, '2026-01-30': 9, '2026-04-17': 12 }[version],
    );
  });
});

describe('ACP 2026-04-17', () => {
  const { faultsIn } = officialSchemas('2026-04-17');

  test('discovery, a version error and a cart', async () => {
    const buyer = new VersionedBuyer(shop, '2026-04-17');
    expect(faultsIn((await buyer.send('GET', '/.well-known/acp.json')).body, 'DiscoveryResponse')).toEqual(
      [],
    );
    expect(
      faultsIn((await buyer.send('GET', '/carts/a', undefined, { 'API-Version': '1' })).body, 'Error'),
    ).toEqual([]);
    const line_items = [{ id: item }, { id: 'tee-striped--xl' }];
    const { body } = await buyer.send('POST', '/carts', {
      line_items,
      buyer: { email: 'buyer@example.com' },
    });
    expect(body.messages).toHaveLength(1);
    expect(faultsIn(body, 'Cart', 'cart')).toEqual([]);
    expectTotalsToAddUp(body);
  });

  test('a pushed feed, with a product that is withdrawn', async () => {
    const host = await startFeedHost('token');
    try {
      const gone = await shop.addProduct();
      await shop.admin.send('PUT', `/agents/${agent.id}/feed`, {
        url: host.url,
        token: 'token',
        interval_seconds: 1,
      });
      await eventually(() => host.variant(gone));
      await shop.addProduct({ active: false }, gone);
      await eventually(() => !host.variant(gone).availability.available);
      await shop.admin.send('DELETE', `/agents/${agent.id}/feed`);
    } finally {
      host.close();
    }
    const [create, ...upserts] = host.requests;
    expect(faultsIn(create.body, 'CreateFeedRequest', 'feed')).toEqual([]);
    for (const { body } of upserts) expect(faultsIn(body, 'UpsertProductsRequest', 'feed')).toEqual([]);
  });
});

test.each([
  ['approved', 'completed'],
  ['3ds', 'authentication_required'],
])('the recorded 2026-01-16 flow runs as written, with the %s card', async (card, afterComplete) => {
  const flow = JSON.parse(readFileSync('../shared/notes/acp-2026-01-16-flow.json', 'utf8'));
  const { faultsIn } = officialSchemas(flow.api_version);
  const buyer = new VersionedBuyer(shop, flow.api_version);
  const values = {
    ITEM_ID: item,
    OTHER_SESSION_ID: (await buyer.open(item)).id,
    '4242424242424242': SANDBOX_CARDS[card],
  };

  for (const written of flow.steps) {
    if (written.name === 'complete_with_authentication_result' && card !== '3ds') continue;
    const step = JSON.parse(
      JSON.stringify(written).replace(/[A-Z_]{7,}|\d{16}/g, (name) => values[name] ?? name),
    );
    const isPsp = step.name === 'delegate_payment';
    const { status, body } = isPsp
      ? await shop.buyer.psp.post<Json>(step.path, step.body)
      : await buyer.send(step.method, step.path, step.body);
    expect([step.name, status]).toEqual([step.name, step.expect.http]);
    if (step.expect.status)
      expect(body.status).toBe(step.name === 'complete' ? afterComplete : step.expect.status);
    if (isPsp) {
      Object.assign(values, { VAULT_TOKEN: body.id });
      continue;
    }
    expect(faultsIn(body, 'CheckoutSession')).toEqual([]);
    Object.assign(values, {
      SESSION_ID: body.id,
      LINE_ITEM_ID: body.line_items[0].id,
      OPTION_ID: body.fulfillment_options.at(-1)?.id,
      MERCHANT_ID: body.payment_provider.merchant_id,
    });
  }
});
