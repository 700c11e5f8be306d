import { randomUUID } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import type { Json } from '../support/shop.ts';
import { agentProfile, DESTINATION, SHIPPING, UcpRestBuyer } from '../support/ucp-buyers.ts';
import {
  amountOf,
  APRIL,
  AUGUST,
  codeIn,
  errorsIn,
  EVERY_BINDING,
  FIRST,
  isJanuary,
  JANUARY,
  useUcpShop,
  VERSIONS,
  WITH_PICKUP,
} from './fixture.ts';

const PUBLIC_URL = 'https://shop.example';
const ucp = useUcpShop({ ...WITH_PICKUP, publicUrl: PUBLIC_URL, tax: { rates: [] } });
const fetchJson = async (path: string): Promise<Json> => (await fetch(ucp.shop.info.url + path)).json();

describe('faults that other servers shipped', () => {
  test.each(EVERY_BINDING)('U1: create and update honour the key (%s, %s)', async (version, by) => {
    const buyer = await ucp.buyer(version, by);
    const [key, updateKey] = [randomUUID(), randomUUID()];
    const first = await buyer.open('mug', {}, key);
    expect(await buyer.open('mug', {}, key)).toEqual(first);
    const line_items = [{ item: { id: 'mug' }, quantity: 2 }];
    await expect(buyer.open('mug', { line_items }, key)).rejects.toMatchObject({ status: 409 });
    expect(await buyer.addAddress(first, updateKey)).toEqual(await buyer.addAddress(first, updateKey));
    await expect(buyer.update(first, { line_items }, updateKey)).rejects.toMatchObject({ status: 409 });
  });

  test.each(VERSIONS)('U2: an MCP retry under a new JSON-RPC id is no conflict (%s)', async (version) => {
    const buyer = await ucp.buyer(version, 'mcp');
    const session = await buyer.open('mug', { fulfillment: SHIPPING });
    const body = buyer.paymentOf({ type: 'token', token: await buyer.tokenize(session) });
    const request = { id: session.id, body, key: randomUUID() };
    const first = await buyer.send('complete_checkout', request);
    const second = await buyer.send('complete_checkout', request);
    expect(second.body).toEqual({ ...first.body, id: first.body.id + 1 });
    expect(await ucp.shop.ordersOf(session.id)).toHaveLength(1);
  });

  test.each(VERSIONS)('U3: the caller does not pick the currency (%s)', async (version) => {
    const buyer = await ucp.buyer(version);
    for (const currency of ['XTS', 123, undefined]) {
      const { status, body } = await buyer.send('create_checkout', {
        body: buyer.checkoutOf('mug', { currency }),
      });
      if (version === FIRST) expect([status, body.messages[0].path]).toEqual([400, '$.currency']);
      else expect([status, body.currency]).toEqual([201, 'USD']);
    }
  });

  test.each(VERSIONS)("U4: the shop fills in fulfillment's ids (%s)", async (version) => {
    const { checkout } = await (await ucp.buyer(version)).open('mug', { fulfillment: SHIPPING });
    expect(checkout.fulfillment.methods).toMatchObject([
      { id: 'shipping', line_item_ids: ['li_1'], destinations: [{ id: 'dest_1', ...DESTINATION }] },
    ]);
  });

  test.each(VERSIONS)(
    "U5, U6: a discount has its version's sign, in any letter case, once (%s)",
    async (version) => {
      const buyer = await ucp.buyer(version);
      const product = await ucp.shop.addProduct({ price: 3500 });
      for (const codes of [['10OFF'], ['10off'], ['10off', '10OFF']]) {
        const { checkout, total } = await buyer.open(product, { discounts: { codes } });
        expect([amountOf(checkout, 'discount'), total]).toEqual([isJanuary(version) ? 350 : -350, 3150]);
        expect(checkout.discounts.applied).toMatchObject([{ code: '10OFF', amount: 350 }]);
      }
    },
  );

  test('U7: required fields are there, and a replay is the same to the byte', async () => {
    const [buyer, key] = [await ucp.buyer(APRIL), randomUUID()];
    const { checkout } = await buyer.open('tee-striped--xl', {}, key);
    expect(JSON.stringify((await buyer.open('tee-striped--xl', {}, key)).checkout)).toBe(
      JSON.stringify(checkout),
    );
    expect(Object.keys(checkout.ucp.payment_handlers)).toEqual(['example.shop.sandbox']);
    expect(errorsIn(checkout)[0]).toMatchObject({ code: 'out_of_stock', path: '$.line_items[0]' });
  });

  test('U9: every link is on the public URL', async () => {
    const buyer = await ucp.buyer();
    const session = await buyer.open('mug', { fulfillment: SHIPPING });
    const { order } = (await buyer.complete(session, await buyer.tokenize(session))).checkout;
    const { services, supported_versions } = (await fetchJson('/.well-known/ucp')).ucp;
    const links = [
      session.checkout.continue_url,
      order.permalink_url,
      (await fetchJson('/.well-known/agent-card.json')).url,
      ...services['dev.ucp.shopping'].map(({ endpoint }: Json) => endpoint),
      ...Object.values(supported_versions),
    ];
    expect(links.map((link) => new URL(link).origin)).toEqual(Array(9).fill(PUBLIC_URL));
  });
});

describe('negotiation', () => {
  test('the newest version is at the root, and each other has a whole profile', async () => {
    const response = await fetch(`${ucp.shop.info.url}/.well-known/ucp`);
    expect(response.headers.get('cache-control')).toBe('public, max-age=300');
    const { version, supported_versions } = ((await response.json()) as Json).ucp;
    expect([version, Object.keys(supported_versions)]).toEqual([AUGUST, [FIRST, JANUARY, APRIL]]);
    for (const [name, url] of Object.entries<string>(supported_versions)) {
      const profile = await fetchJson(new URL(url).pathname);
      expect([profile.ucp.version, profile.ucp.supported_versions]).toEqual([name, undefined]);
    }
  });

  test('an agent gets its own version at any endpoint, and a checkout keeps the one it began in', async () => {
    const agentOn = (version: string) =>
      new UcpRestBuyer({
        ...ucp.shop.info,
        version: AUGUST,
        profileUrl: ucp.host.publish(agentProfile(version)),
      });
    const { id, checkout } = await agentOn(JANUARY).open('mug');
    expect([checkout.ucp.version, (await agentOn(APRIL).get(id)).checkout.ucp.version]).toEqual([
      JANUARY,
      JANUARY,
    ]);
  });

  test('what is not shared is neither read nor shown, and the buyer is asked for the address', async () => {
    const buyer = await ucp.buyer(APRIL, 'rest', { capabilities: ['checkout', 'order'] });
    const { checkout, total } = await buyer.open('mug', {
      discounts: { codes: ['10OFF'] },
      fulfillment: SHIPPING,
    });
    expect(Object.keys(checkout.ucp.capabilities)).toEqual(['dev.ucp.shopping.checkout']);
    expect([checkout.discounts, checkout.fulfillment, total]).toEqual([undefined, undefined, 1400]);
    expect(checkout.status).toBe('requires_escalation');
  });

  test.each(VERSIONS)('extensions without their parent are incompatible (%s)', async (version) => {
    const buyer = await ucp.buyer(version, 'rest', { capabilities: ['fulfillment'] });
    const { status, body } = await buyer.send('create_checkout', { body: buyer.checkoutOf('mug') });
    expect([status, codeIn(body)]).toEqual([isJanuary(version) ? 422 : 200, 'capabilities_incompatible']);
  });
});

describe('a checkout', () => {
  test('shows the address that the buyer gave at continue_url, and can then be paid', async () => {
    const buyer = await ucp.buyer();
    const { id, checkout } = await buyer.open('mug');
    const details = {
      email: 'buyer@example.com',
      name: 'Test Buyer',
      lineOne: '3 Example Street',
      city: 'Austin',
      country: 'US',
    };
    const form = `${checkout.continue_url.replace(PUBLIC_URL, ucp.shop.info.url)}/details`;
    expect(
      (await fetch(form, { method: 'POST', body: new URLSearchParams(details), redirect: 'manual' })).status,
    ).toBe(303);
    const session = await buyer.get(id);
    expect(session.checkout.fulfillment.methods).toMatchObject([
      {
        selected_destination_id: 'dest_1',
        destinations: [{ id: 'dest_1', street_address: details.lineOne }],
      },
    ]);
    expect((await buyer.complete(session, await buyer.tokenize(session))).state).toBe('completed');
  });

  test('is updated in January only with its own id in the body', async () => {
    const buyer = await ucp.buyer(JANUARY);
    const session = await buyer.open('mug');
    for (const id of [undefined, 'another'])
      await expect(buyer.update(session, { id })).rejects.toMatchObject({ status: 400 });
  });

  test('is replaced whole by an update, whose prices and nulls are ignored', async () => {
    const buyer = await ucp.buyer(APRIL);
    const given = {
      buyer: { email: 'buyer@example.com', consent: { marketing: true } },
      discounts: { codes: ['10OFF'] },
    };
    const session = await buyer.open('mug', { ...given, fulfillment: SHIPPING });
    const line_items = [
      { item: { id: 'tote', price: 1 }, quantity: 1 },
      { id: 'li_1', item: { id: 'mug' }, quantity: 1 },
    ];
    const { checkout, total } = await buyer.update(session, {
      line_items,
      buyer: null,
      totals: [],
      status: 'completed',
    });
    expect([checkout.status, checkout.buyer, checkout.discounts.codes, total]).toEqual([
      'incomplete',
      undefined,
      [],
      3200,
    ]);
    expect(checkout.line_items.map(({ id }: Json) => id)).toEqual(['li_2', 'li_1']);
  });

  test.each(VERSIONS)('can be sent back as it came (%s)', async (version) => {
    const buyer = await ucp.buyer(version);
    for (const fulfillment of [SHIPPING, { methods: [{ type: 'pickup' }] }]) {
      const session = await buyer.open('mug', { fulfillment, discounts: { codes: ['10OFF'] } });
      const { checkout, total } = await buyer.update(session, session.checkout);
      expect([checkout.status, total]).toEqual(['ready_for_complete', session.total]);
    }
  });

  test("keeps August's consent until the buyer changes it", async () => {
    const buyer = await ucp.buyer(AUGUST);
    const consent = { 'dev.ucp.consent.marketing': { granted: true, source: 'platform' } };
    const echoed = { 'dev.ucp.consent.analytics': { granted: true, source: 'business' } };
    const session = await buyer.open('mug', { buyer: { consent: { ...consent, ...echoed } } });
    expect((await buyer.update(session, {})).checkout.buyer.consent).toMatchObject({
      ...consent,
      'dev.ucp.consent.analytics': { granted: false, source: 'business' },
    });
  });

  test('selects among destinations and options, and is left as it was by one that does not exist', async () => {
    const buyer = await ucp.buyer(AUGUST);
    const destinations = [
      { ...DESTINATION, address_country: 'FR' },
      { ...DESTINATION, id: 'home' },
    ];
    const session = await buyer.open('mug', {
      fulfillment: { methods: [{ type: 'shipping', destinations }] },
    });
    const select = (selected_destination_id: string, more = {}) =>
      buyer.update(session, { fulfillment: { methods: [{ selected_destination_id, ...more }] } });
    const path = '$.fulfillment.methods[0].selected_destination_id';
    expect(errorsIn(session.checkout)).toMatchObject([{ code: 'missing', path }]);
    expect(errorsIn((await select('dest_1')).checkout)).toMatchObject([{ code: 'address_undeliverable' }]);
    expect((await select('home', { groups: [{ selected_option_id: 'express' }] })).total).toBe(2900);
    const refused = await select('nowhere');
    expect([refused.total, errorsIn(refused.checkout)]).toMatchObject([
      2900,
      [{ path, severity: 'recoverable' }],
    ]);
    expect((await select('store')).checkout.fulfillment.methods).toMatchObject([
      { type: 'pickup', destinations: [{ id: 'store', type: 'business_location', name: 'The store' }] },
    ]);
  });

  test.each(EVERY_BINDING)('refuses a raw card (%s, %s)', async (version, by) => {
    const buyer = await ucp.buyer(version, by);
    const { id } = await buyer.open('mug', { fulfillment: SHIPPING });
    const number = SANDBOX_CARDS.approved;
    for (const credential of [
      { type: 'card', number },
      { type: 'pan', number },
      { type: 'token', token: number },
    ]) {
      const reply = await buyer.send('complete_checkout', {
        id,
        body: buyer.paymentOf(credential),
        key: randomUUID(),
      });
      expect(reply.status).toBe(400);
      expect(JSON.stringify(reply.body)).toContain('Card numbers are not accepted');
      expect(JSON.stringify(reply.body)).not.toContain(number);
    }
    expect(await ucp.shop.paymentsOf(id)).toEqual([]);
  });

  test.each([
    [{ line_items: [] }, '$.line_items'],
    [{ line_items: Array(100_000).fill({}) }, '$.line_items'],
    [{ line_items: [{ item: { id: 'mug' }, quantity: 1.5 }] }, '$.line_items[0].quantity'],
    [{ buyer: { email: 'nobody' } }, '$.buyer.email'],
    [{ fulfillment: { methods: [{ type: 'shipping' }, { type: 'pickup' }] } }, '$.fulfillment.methods'],
  ])('names the field that is wrong (%#)', async (fields, path) => {
    const buyer = await ucp.buyer();
    expect(await buyer.send('create_checkout', { body: buyer.checkoutOf('mug', fields) })).toMatchObject({
      status: 400,
      body: { path },
    });
  });

  test.each(VERSIONS)("is a stranger's 404, and final once it is over (%s)", async (version) => {
    const [buyer, stranger] = [await ucp.buyer(version), await ucp.buyer(version)];
    const session = await buyer.open('mug');
    for (const call of [
      () => stranger.get(session.id),
      () => stranger.addAddress(session),
      () => stranger.cancel(session),
    ]) {
      await expect(call()).rejects.toMatchObject({ status: 404 });
    }
    expect((await buyer.cancel(session)).state).toBe('canceled');
    for (const call of [
      () => buyer.cancel(session),
      () => buyer.addAddress(session),
      () => buyer.complete(session, 'vt_x'),
    ]) {
      await expect(call()).rejects.toMatchObject({ status: 409 });
    }
  });
});

describe.each(['rest', 'mcp'] as const)('browsing over %s', (by) => {
  test('search pages through its results and obeys filters', async () => {
    const buyer = await ucp.buyer(AUGUST, by);
    const search = async (body: object) => (await buyer.send('search_catalog', { body })).payload;
    const first = await search({ query: 'shirt', pagination: { limit: 3 } });
    const second = await search({ query: 'shirt', pagination: { cursor: first.pagination.cursor } });
    expect(new Set([...first.products, ...second.products].map(({ id }) => id)).size).toBe(
      first.pagination.total_count,
    );
    expect(second.pagination.has_next_page).toBe(false);
    expect((await search({ query: 'shirt', filters: { price: { max: 2500 } } })).products).toMatchObject([
      { id: 'tee-classic' },
    ]);
    expect(JSON.stringify(first)).not.toMatch(/cost|reserved/);
    expect(codeIn(await search({}))).toBe('missing');
  });

  test('lookup says which id found which variant, and a product narrows to a selection', async () => {
    const buyer = await ucp.buyer(APRIL, by);
    const ids = ['tee-striped', 'tee-striped--xl', 'nothing', 'tee-striped'];
    expect((await buyer.send('lookup_catalog', { body: { ids } })).payload).toMatchObject({
      products: [
        {
          variants: [
            { inputs: [{ id: ids[0], match: 'featured' }] },
            { inputs: [{ id: ids[1], match: 'exact' }] },
          ],
        },
      ],
      messages: [{ code: 'not_found', content: 'nothing' }],
    });
    expect(
      codeIn((await buyer.send('lookup_catalog', { body: { ids: Array(500).fill('a') } })).payload),
    ).toBe('request_too_large');

    const selected = [
      { name: 'Color', label: 'Red' },
      { name: 'Size', label: 'M' },
    ];
    const { product } = (
      await buyer.send('get_product', { body: { id: ids[0], selected, preferences: ['Size'] } })
    ).payload;
    expect(product).toMatchObject({ selected: [selected[1]], variants: [{ id: 'tee-striped--m' }] });
    expect(product.options[0].values).toContainEqual({ label: 'XL', exists: true, available: false });
  });

  test('a cart becomes one checkout, with its codes, and then an order that only its agent can read', async () => {
    const [buyer, stranger] = [await ucp.buyer(APRIL, by), await ucp.buyer(APRIL, by)];
    const { id } = (await buyer.send('create_cart', { body: buyer.checkoutOf('mug') })).payload;
    await buyer.send('update_cart', {
      id,
      body: buyer.checkoutOf('tote', { discounts: { codes: ['10off'] } }),
    });
    expect(codeIn((await stranger.send('get_cart', { id })).payload)).toBe('not_found');

    const session = await buyer.open('socks', { cart_id: id, fulfillment: SHIPPING });
    expect([session.checkout.line_items[0].item.id, session.total]).toEqual(['tote', 2120]);
    expect((await buyer.open('socks', { cart_id: id })).id).toBe(session.id);
    const { order } = (await buyer.complete(session, await buyer.tokenize(session))).checkout;
    expect((await buyer.send('get_order', { id: order.id })).payload.checkout_id).toBe(session.id);
    expect(codeIn((await stranger.send('get_order', { id: order.id })).payload)).toBe('not_found');

    await buyer.send('cancel_cart', { id, key: randomUUID() });
    expect(codeIn((await buyer.send('get_cart', { id })).payload)).toBe('not_found');
  });
});
