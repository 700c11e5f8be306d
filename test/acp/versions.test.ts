import { createHmac, generateKeyPairSync, sign } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { SAMPLE_ADDRESS, SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import { ACP_VERSIONS, amountOf, VersionedBuyer } from '../support/acp-buyers.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop, type Json } from '../support/shop.ts';
import { FULFILLMENT } from './settings.ts';

let shop: DevShop, receiver, agent, item: string, latest: VersionedBuyer;
beforeAll(async () => {
  [shop, receiver] = await Promise.all([DevShop.start(FULFILLMENT), startReceiver()]);
  agent = await shop.addAgent({ webhook_url: receiver.url });
  item = await shop.addProduct({ stock: 1000 });
  latest = buyerOf('2026-04-17');
});
afterAll(async () => {
  receiver?.close();
  await shop?.close();
});

const buyerOf = (version: string, key = agent.key) => new VersionedBuyer(shop, version, key);
const hmac = (key: string, text: string) => createHmac('sha256', key).update(text);
const webhooksOf = (id: string, count: number) =>
  eventually(() => receiver.accepted(id).length >= count && receiver.accepted(id));

test.each([
  [
    '2025-09-29',
    { fulfillment_option_id: 'standard', payment_provider: { supported_payment_methods: ['card'] } },
  ],
  [
    '2025-12-12',
    {
      selected_fulfillment_options: [{ shipping: { option_id: 'standard' } }],
      fulfillment_options: [{ total: 499 }, { subtitle: 'By air' }],
    },
  ],
  ['2026-01-16', { payment_provider: { merchant_id: 'demo' }, line_items: [{ item: { quantity: 1 } }] }],
  [
    '2026-01-30',
    { capabilities: { payment: { handlers: [{ id: 'sandbox' }] } }, line_items: [{ quantity: 1 }] },
  ],
  [
    '2026-04-17',
    { protocol: { version: '2026-04-17' }, selected_fulfillment_options: [{ option_id: 'standard' }] },
  ],
])('%s opens a session in its own shape', async (version, shape) => {
  expect(await buyerOf(version).open(item)).toMatchObject(shape);
});

test('a quantity counts although the schema has none, and an absent one means one', async () => {
  const { status, body } = await latest.post('', {
    currency: 'usd',
    capabilities: {},
    line_items: [{ id: 'mug', quantity: 3 }, { id: 'tote' }],
  });
  expect([status, body.line_items.map(({ quantity }) => quantity)]).toEqual([201, [3, 1]]);
  expect(amountOf(body.totals, 'items_base_amount')).toBe(3 * 1400 + 1800);
});

test('shipping set as "4.99" is the integer 499, and unknown dates are left out', async () => {
  const { fulfillment_options } = await buyerOf('2025-09-29').open(item);
  expect(fulfillment_options[0]).toEqual({
    type: 'shipping',
    id: 'standard',
    title: 'Standard',
    subtotal: 499,
    tax: 0,
    total: 499,
  });
});

test.each(ACP_VERSIONS)('%s has its own rules for idempotency keys', async (version) => {
  const buyer = buyerOf(version);
  const order = (quantity) => buyer.order([{ id: item, quantity }]);
  const [first, again, changed] = [
    await buyer.post('', order(1), version),
    await buyer.post('', order(1), version),
    await buyer.post('', order(2), version),
  ];
  expect([again.status, again.body, again.headers['idempotent-replayed']]).toEqual([201, first.body, 'true']);
  const keyless = await buyer.post('', order(1), '');
  expect([changed.status, changed.body.code, keyless.status, keyless.body.code]).toEqual(
    buyer.since('2026-04-17')
      ? [422, 'idempotency_conflict', 400, 'idempotency_key_required']
      : [409, 'idempotency_conflict', 201, undefined],
  );
});

test.each([
  ['2025-12-12', 'denied', 'failed'],
  ['2026-01-16', 'failed', 'denied'],
  ['2026-04-17', 'abandoned', 'unavailable'],
])('%s takes the 3DS outcome %s as a decline, and refuses %s', async (version, own, foreign) => {
  const buyer = buyerOf(version);
  const { again, body } = await buyer.pay(await buyer.open(item), SANDBOX_CARDS['3ds']);
  expect((await again({ authentication_result: { outcome: foreign } })).body.param).toBe(
    '$.authentication_result.outcome',
  );
  expect((await again({ authentication_result: { outcome: own } })).body.messages).toMatchObject([
    { code: 'payment_declined' },
  ]);
  expect(await shop.ordersOf(body.id)).toEqual([]);
});

test('webhooks keep the version that opened the session', async () => {
  const session = await buyerOf('2025-09-29').open(item);
  expect((await latest.pay(session)).body.status).toBe('completed');
  const [{ body, raw, headers }] = await webhooksOf(session.id, 1);
  expect(body.data).toEqual({
    type: 'order',
    checkout_session_id: session.id,
    permalink_url: expect.any(String),
    status: 'created',
    refunds: [],
  });
  expect(headers['merchant-signature']).toBe(hmac(agent.webhook_secret, raw).digest('hex'));
});

test('a refund before anything ships is an adjustment, in a webhook that verifies', async () => {
  const { body: session } = await latest.pay(await latest.open(item, 2));
  await shop.paymentsBecome(session.id, 'captured');
  await shop.admin.post(`/orders/${session.order.id}/refund`, { amount: 500 }, session.id);
  await eventually(() => receiver.accepted(session.id).at(-1)?.raw.includes('amount_refunded'));
  const webhooks = receiver.accepted(session.id);
  expect(webhooks.map(({ body }) => body.type).join()).toMatch(/^order_create(,order_update)+$/);
  expect(webhooks.at(-1).body.data).toMatchObject({
    id: session.order.id,
    status: 'confirmed',
    fulfillments: [],
    line_items: [{ quantity: { ordered: 2, current: 2, fulfilled: 0 }, status: 'processing' }],
    adjustments: [{ type: 'refund', status: 'completed', amount: 500, currency: 'usd' }],
  });
  for (const { raw, headers } of webhooks) {
    const [, time, signature] = /^t=(\d+),v1=(\w+)$/.exec(headers['merchant-signature']);
    expect(signature).toBe(hmac(agent.webhook_secret, `${time}.${raw}`).digest('hex'));
  }
});

test('codes apply in any letter case, a rejected one warns, and an empty list clears them', async () => {
  const session = await latest.open(item, 1, { discounts: { codes: ['10off', 'NOPE'] } });
  expect(session).toMatchObject({
    status: 'ready_for_payment',
    discounts: {
      applied: [{ code: '10OFF', amount: 200, coupon: { percent_off: 10 } }],
      rejected: [{ code: 'NOPE', reason: 'discount_code_invalid' }],
    },
    messages: [{ type: 'warning', param: '$.discounts.codes[1]' }],
  });
  const { body } = await latest.post(`/${session.id}`, { discounts: { codes: [] } });
  expect([amountOf(session.totals, 'discount'), amountOf(body.totals, 'discount')]).toEqual([200, 0]);
});

test('pickup needs no address', async () => {
  const { body: opened } = await latest.post('', latest.order([{ id: item }]));
  const { body } = await latest.post(`/${opened.id}`, latest.choice('counter', 'pickup'));
  expect(body.fulfillment_options).toMatchObject([{ type: 'pickup', location: { name: 'Test Store' } }]);
  expect((await latest.pay(body)).body.status).toBe('completed');
});

test('intent traces and attribution reach the merchant, and never the agent', async () => {
  const buyer = buyerOf('2026-04-17');
  const touch = (token) => ({ affiliate_attribution: { provider: 'example.com', token } });
  const bought = await buyer.open(item, 1, { ...touch('private-first'), order_notes: 'Ring twice' });
  await buyer.pay(bought, undefined, touch('private-last'));
  const left = await buyer.open(item);
  await buyer.post(`/${left.id}/cancel`, {
    intent_trace: { reason_code: 'new_reason', trace_summary: 'private-why' },
  });
  await Promise.all([buyer.read(bought.id), buyer.read(left.id)]);

  expect(await shop.ordersOf(bought.id)).toMatchObject([
    {
      order_notes: 'Ring twice',
      affiliate_attribution: { first: { token: 'private-first' }, last: { token: 'private-last' } },
    },
  ]);
  expect((await shop.admin.get(`/checkouts/${left.id}`)).body).toMatchObject({
    status: 'canceled',
    intent_trace: { reason_code: 'other', trace_summary: 'private-why' },
  });
  expect(
    JSON.stringify([buyer.exchanges.map(({ body }) => body), await webhooksOf(bought.id, 1)]),
  ).not.toContain('private-');
});

test('discovery is public and cached', async () => {
  const response = await fetch(`${shop.info.url}/.well-known/acp.json`);
  expect(response.headers.get('cache-control')).toBe('public, max-age=3600');
  expect(await response.json()).toMatchObject({
    protocol: { supported_versions: ACP_VERSIONS },
    api_base_url: shop.info.url,
  });
});

test("a cart is replaced whole, is its owner's alone, and is gone once canceled", async () => {
  const body = { line_items: [{ id: item, quantity: 2 }], buyer: { email: 'buyer@example.com' } };
  const created = await latest.send('POST', '/carts', body);
  const path = `/carts/${created.body.id}`;
  expect([created.status, amountOf(created.body.totals, 'subtotal')]).toEqual([201, 4000]);
  const { body: replaced } = await latest.send('PUT', path, { line_items: [{ id: 'tee-striped--xl' }] });
  expect([replaced.buyer, replaced.messages[0].code]).toEqual([undefined, 'out_of_stock']);
  expect((await latest.send('PUT', path, { line_items: [{ id: 'nothing' }] })).body.param).toBe(
    '$.line_items[0].id',
  );
  expect((await buyerOf('2026-04-17', shop.info.agentKey).send('GET', path)).status).toBe(404);
  expect((await buyerOf('2026-01-30').send('GET', path)).body.supported_versions).toEqual(['2026-04-17']);
  expect((await latest.send('POST', `${path}/cancel`)).body).toEqual(replaced);
  expect((await latest.send('GET', path)).status).toBe(404);
});

describe('request signatures', () => {
  const secret = 'a-secret-that-both-sides-know';
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');

  test.each([
    ['hmac-sha256', secret, (text) => hmac(secret, text).digest('base64url')],
    [
      'ed25519',
      publicKey.export({ type: 'spki', format: 'pem' }),
      (text) => sign(null, Buffer.from(text), privateKey).toString('base64'),
    ],
  ])('%s covers the timestamp and the body', async (algorithm, key, signatureOf) => {
    const signer = await shop.addAgent({ request_signing: { algorithm, key } });
    expect(signer.request_signing).toEqual({ algorithm, tolerance_seconds: 300 });
    const sent = `{ "items": [{ "quantity": 1, "id": "mug" }] }`;
    const create = async (signed, offsetSeconds = 0, headers = {}) => {
      const Timestamp = new Date(Date.now() + offsetSeconds * 1000).toISOString();
      const Signature = signatureOf(`${Timestamp}.${signed}`);
      const { status, body } = await buyerOf('2026-01-16', signer.key).send(
        'POST',
        '/checkout_sessions',
        sent,
        { Timestamp, Signature, ...headers },
      );
      return body.code ?? status;
    };
    expect(await create(sent)).toBe(201);
    expect(await create('{"items":[{"id":"mug","quantity":1}]}', -200)).toBe(201);
    expect(await create(sent.replace('1', '2'))).toBe('invalid_signature');
    expect(await create(sent, -200, { Timestamp: new Date().toISOString() })).toBe('invalid_signature');
    expect(await create(sent, 0, { Signature: '!' })).toBe('invalid_signature');
    expect([await create(sent, -400), await create(sent, 400)]).toEqual([
      'stale_timestamp',
      'stale_timestamp',
    ]);
    expect(await create(sent, 0, { Signature: undefined })).toBe('signature_required');
  });

  test('a key that cannot work is refused when it is set', async () => {
    const { body } = await shop.admin.post<Json>('/agents', {
      name: 'A',
      request_signing: { algorithm: 'ed25519', key: secret },
    });
    expect(body.param).toBe('$.request_signing.key');
  });
});

describe('the openai profile', () => {
  test("follows OpenAI's pages, with a webhook secret that the agent issued", async () => {
    const webhook_secret = 'issued-by-the-agent';
    const { key } = await shop.addAgent({ acp_profile: 'openai', webhook_url: receiver.url, webhook_secret });
    const openAi = buyerOf('2025-09-12', key);
    const buyer = { name: 'Test Buyer', email: 'buyer@example.com' };
    const fulfillment_address = { ...SAMPLE_ADDRESS, phone_number: '+15555550100' };
    const { status, body } = await openAi.pay(
      await openAi.open(item, 1, { fulfillment_address }),
      undefined,
      { buyer },
    );
    expect([status, body.buyer, body.fulfillment_address]).toEqual([201, buyer, fulfillment_address]);
    const [{ body: event, raw, headers }] = await webhooksOf(body.id, 1);
    expect(event.type).toBe('order_created');
    expect(headers['evertill_demo_shop-signature']).toBe(hmac(webhook_secret, raw).digest('hex'));
  });

  test('`check acp` passes, writes logs without secrets, and leaves the stock as it was', async () => {
    const out = join(shop.folder, 'logs');
    const before = await shop.stockOf('mug');
    const { code, stdout } = await shop.run('check', 'acp', shop.info.url, '--item', 'mug', '--out', out);
    expect([code, stdout.match(/^passed/gm)?.length, stdout]).toEqual([
      0,
      10,
      expect.stringContaining('0 failed'),
    ]);
    const logs = await Promise.all((await readdir(out)).map((name) => readFile(join(out, name), 'utf8')));
    expect(JSON.parse(logs[4]).exchanges).toMatchObject([
      { request: { method: 'POST' }, response: { status: 201 } },
    ]);
    expect(logs[5]).toContain('order_updated');
    expect(logs.join()).not.toMatch(/Bearer|4242424242424242/);
    expect(await shop.stockOf('mug')).toEqual(before);
  });

  test('`check acp` fails, and says why, when the shop cannot sell', async () => {
    const { code, stdout } = await shop.run(
      'check',
      'acp',
      shop.info.url,
      '--country',
      'JP',
      '--out',
      join(shop.folder, 'failed'),
    );
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(/FAILED +Create a session with an address.*cannot be sent/),
    ]);
  });
});

describe('MCP, through the official client', () => {
  const client = new Client({ name: 'test', version: '1' });
  const connect = (client: Client, key: string) =>
    client.connect(
      new StreamableHTTPClientTransport(new URL(`${shop.info.url}/mcp/acp`), {
        requestInit: { headers: { Authorization: `Bearer ${key}` } },
      }),
    );
  const call = (operation, args, meta = {}, through = client): Promise<Json> =>
    through.callTool({
      name: `${operation}_checkout_session`,
      arguments: { meta: { api_version: '2026-04-17', ...meta }, ...args },
    });
  beforeAll(() => connect(client, agent.key));
  afterAll(() => client.close());

  test('lists five tools, each with a whole schema', async () => {
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name.split('_')[0])).toEqual([
      'create',
      'get',
      'update',
      'complete',
      'cancel',
    ]);
    expect(tools[0].inputSchema.properties.payload).toMatchObject({
      required: ['line_items', 'currency', 'capabilities'],
      properties: { line_items: { items: { required: ['id'] } } },
    });
  });

  test('completes a purchase', async () => {
    const { id } = await call('create', { payload: latest.order([{ id: item }]) });
    const ready = await call('update', { id, payload: latest.address() });
    const paid = await call('complete', { id, payload: latest.payment(await latest.tokenize(ready)) });
    expect(paid).toMatchObject({ status: 'completed', order: { checkout_session_id: id } });
    expect([paid.structuredContent, JSON.parse(paid.content[0].text)]).toEqual(
      Array(2).fill(await latest.read(id)),
    );
    expect((await call('get', { id })).status).toBe('completed');
    await shop.paymentsBecome(id, 'captured');
  });

  test('two completes at once without a key make one order and one charge', async () => {
    const session = await latest.open(item);
    const tokens = [await latest.tokenize(session), await latest.tokenize(session)];
    const answers = await Promise.all(
      tokens.map((token) => call('complete', { id: session.id, payload: latest.payment(token) })),
    );
    const orders = await shop.ordersOf(session.id);
    expect(answers.map(({ order }) => [order.id])).toEqual(Array(2).fill(orders.map(({ id }) => id)));
    await shop.paymentsBecome(session.id, 'captured');
  });

  test("errors are -32000 with ACP's error as data", async () => {
    const refusal = (data) => ({ code: -32000, data: { type: 'invalid_request', ...data } });
    const payload = latest.order([{ id: item }]);
    const { id } = await call('create', { payload }, { idempotency_key: 'mcp' });
    await expect(
      call('create', { payload: { ...payload, locale: 'en' } }, { idempotency_key: 'mcp' }),
    ).rejects.toMatchObject(refusal({ code: 'idempotency_conflict', param: '$.meta.idempotency_key' }));
    await expect(call('create', { payload: { ...payload, currency: undefined } })).rejects.toMatchObject(
      refusal({ param: '$.payload.currency' }),
    );
    await expect(call('get', { id: 'cs_none' })).rejects.toMatchObject(refusal({ code: 'not_found' }));
    await expect(call('get', { id }, { api_version: '2025-10-01' })).rejects.toMatchObject(
      refusal({ code: 'unsupported_api_version' }),
    );
    await expect(call('get', {})).rejects.toMatchObject({ code: -32602 });
    expect((await call('cancel', { id })).status).toBe('canceled');
  });

  test('needs a known key, and a signature from an agent that has agreed to sign', async () => {
    await expect(connect(new Client({ name: 'test', version: '1' }), 'unknown')).rejects.toThrow('not known');
    const key = 'a-secret-that-both-sides-know';
    const signer = new Client({ name: 'test', version: '1' });
    await connect(signer, (await shop.addAgent({ request_signing: { algorithm: 'hmac-sha256', key } })).key);
    const payload = { capabilities: {}, currency: 'usd', line_items: [{ id: item }] };
    const timestamp = new Date().toISOString();
    const signature = hmac(key, `${timestamp}.${JSON.stringify(payload)}`).digest('base64url');
    await expect(call('create', { payload }, {}, signer)).rejects.toMatchObject({
      data: { code: 'signature_required' },
    });
    expect((await call('create', { payload }, { timestamp, signature }, signer)).status).toBe(
      'not_ready_for_payment',
    );
    await signer.close();
  });
});
