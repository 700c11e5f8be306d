import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { SAMPLE_ADDRESS } from '../../src/client/acp-buyer.ts';
import { ACP_VERSIONS, VersionedBuyer } from '../support/acp-buyers.ts';
import { DevShop } from '../support/shop.ts';

let shop: DevShop, item: string, costly: string;
beforeAll(async () => {
  shop = await DevShop.start();
  item = await shop.addProduct();
  costly = await shop.addProduct({ price: 99_999_999_00, stock: null });
});
afterAll(() => shop?.close());

const flat = (param, more = {}) => ({
  type: 'invalid_request',
  code: expect.any(String),
  message: expect.any(String),
  param,
  ...more,
});

describe.each(ACP_VERSIONS)('ACP %s', (version) => {
  let buyer: VersionedBuyer, session;
  beforeAll(async () => {
    buyer = new VersionedBuyer(shop, version);
    session = await buyer.open(item);
  });

  async function expectRefusal(path, body, param, status = 400) {
    const reply = await buyer.post(path, body);
    expect([reply.status, reply.body]).toEqual([status, flat(param)]);
    expect(await buyer.read(session.id)).toEqual(session);
    return reply.body;
  }

  test.each([
    ['malformed JSON', '{"items": [', 400],
    ['a list', '[]', 400],
    ['null', 'null', 400],
    ['deep nesting', `{"a":${'['.repeat(5000)}${']'.repeat(5000)}}`, 400],
    ['a body over the limit', JSON.stringify({ padding: 'x'.repeat(1024 * 1024) }), 413],
  ])('refuses %s on every write', async (_name, body, status) => {
    for (const path of ['', `/${session.id}`, `/${session.id}/complete`, `/${session.id}/cancel`])
      await expectRefusal(path, body, '$', status);
  });

  test.each([
    ['items that are no list', () => 'mug', ''],
    ['too many lines', () => Array(251).fill({ id: item, quantity: 1 }), ''],
    ['an item that is no object', () => [7], '[0]'],
    ['a numeric id', () => [{ id: 7, quantity: 1 }], '[0].id'],
    [
      'an unknown item',
      () => [
        { id: item, quantity: 1 },
        { id: 'nothing', quantity: 1 },
      ],
      '[1].id',
    ],
    ['a family', () => [{ id: 'hoodie', quantity: 1 }], '[0].id'],
    ['a total past the limit', () => [{ id: costly, quantity: 100_000 }], ''],
    ...[0, -1, 100_001, 1e300, '2', null].map((quantity) => [
      `the quantity ${JSON.stringify(quantity)}`,
      () => [{ id: item, quantity }],
      '[0].quantity',
    ]),
  ])('refuses %s', async (_name, items, where) => {
    for (const path of ['', `/${session.id}`])
      await expectRefusal(path, buyer.order(items()), `$.${buyer.itemsField}${where}`);
  });

  test('never sells a fraction', async () => {
    const body = buyer.order([{ id: item, quantity: 2.5 }], buyer.address());
    if (buyer.since('2025-12-12'))
      return void (await expectRefusal(`/${session.id}`, body, `$.${buyer.itemsField}[0].quantity`));

    // This version's schema permits it, so the answer is a session that cannot be paid.
    const { body: opened } = await buyer.post('', body);
    expect(opened.messages).toMatchObject([
      { code: 'invalid', param: '$.line_items[0]', content: expect.stringContaining('2.5') },
    ]);
    expect((await buyer.pay(opened)).body.status).toBe('not_ready_for_payment');
    expect(await shop.paymentsOf(opened.id)).toEqual([]);
    const whole = await buyer.post(`/${opened.id}`, { items: [{ id: item, quantity: 2 }] });
    expect(whole.body.status).toBe('ready_for_payment');
  });

  test('refuses an empty order, a faulty buyer, address or payment', async () => {
    const address = buyer.since('2025-12-12') ? '$.fulfillment_details.address' : '$.fulfillment_address';
    await expectRefusal('', buyer.order([]), `$.${buyer.itemsField}`);
    await expectRefusal('', {}, `$.${buyer.itemsField}`);
    await expectRefusal(
      `/${session.id}`,
      { buyer: { first_name: 'A', last_name: 'B', email: 'none' } },
      '$.buyer.email',
    );
    await expectRefusal(
      `/${session.id}`,
      buyer.address({ ...SAMPLE_ADDRESS, postal_code: 95814 }),
      `${address}.postal_code`,
    );
    await expectRefusal(`/${session.id}/complete`, {}, '$.payment_data');
    const token = buyer.since('2026-01-30') ? 'instrument.credential.token' : 'token';
    await expectRefusal(`/${session.id}/complete`, buyer.payment(''), `$.payment_data.${token}`);
  });

  test("refuses each other version's shapes, and names its own", async () => {
    const shapes = [
      ['', (each) => each.order([{ id: item, quantity: 2 }])],
      [`/${session.id}`, (each) => ({ [each.itemsField]: [{ id: item, quantity: 2 }] })],
      [`/${session.id}`, (each) => each.address({ ...SAMPLE_ADDRESS, city: 'Fresno' })],
      [`/${session.id}`, (each) => each.choice('express')],
      [`/${session.id}/complete`, (each) => ({ payment_data: each.payment('vt_1').payment_data })],
    ] as const;
    for (const [path, shapeOf] of shapes) {
      const own = JSON.stringify(shapeOf(buyer));
      const others = new Set(
        ACP_VERSIONS.map((other) => JSON.stringify(shapeOf(new VersionedBuyer(shop, other)))),
      );
      others.delete(own);
      expect(others.size).toBeGreaterThan(0);
      for (const other of others) {
        const { param, message } = await expectRefusal(path, other, expect.any(String));
        expect(message).toContain(`ACP ${version} wants ${param}`);
        expect(own).toContain(`"${param.split('.').at(-1)}"`);
      }
    }
  });

  test('refuses what it could only drop', async () => {
    const groups = [{ id: 'g', item_ids: [item], destination_type: 'shipping' }];
    await expectRefusal(`/${session.id}`, { fulfillment_groups: groups }, '$.fulfillment_groups');
    if (buyer.since('2025-12-12'))
      await expectRefusal(
        `/${session.id}`,
        { fulfillment_details: SAMPLE_ADDRESS },
        '$.fulfillment_details.address',
      );
    if (!buyer.since('2026-01-30'))
      return void (await expectRefusal(`/${session.id}`, { discounts: { codes: ['10OFF'] } }, '$.discounts'));
    await expectRefusal('', buyer.order([{ id: item }], { currency: 'eur' }), '$.currency');
    await expectRefusal(
      `/${session.id}/complete`,
      { payment_data: { purchase_order_number: '1' } },
      '$.payment_data.handler_id',
    );
  });

  test('has reserved and charged nothing after all that', async () => {
    expect(await shop.stockOf(item)).toEqual({ stock: 10, reserved: 0 });
    expect(await shop.paymentsOf(session.id)).toEqual([]);
  });
});

test.each([
  ['2025-10-01', 'unsupported_api_version'],
  ['2025-09-12', 'unsupported_api_version'],
  [undefined, 'missing_api_version'],
])('the version %s is refused with the list of supported ones', async (version, code) => {
  const { status, body } = await shop.buyer.shop.send(
    'POST',
    '/checkout_sessions',
    {},
    { 'API-Version': version },
  );
  const supported_versions = ACP_VERSIONS.toReversed();
  const message = expect.stringContaining(supported_versions.join(', '));
  expect([status, body]).toEqual([400, flat('API-Version', { code, message, supported_versions })]);
});
