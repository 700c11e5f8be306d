import { randomUUID } from 'node:crypto';
import { afterAll, describe, expect, test } from '@jest/globals';
import { SAMPLE_BUYER, SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import type { Json } from '../support/shop.ts';
import { answerChallenge, SHIPPING, type UcpSession } from '../support/ucp-buyers.ts';
import {
  amountOf,
  AUGUST,
  errorsIn,
  FIRST,
  isJanuary,
  TRANSPORTS,
  useUcpShop,
  VERSIONS,
  WITH_PICKUP,
} from '../ucp/fixture.ts';
import { officialSchemas } from './ucp-schemas.ts';

const ucp = useUcpShop(WITH_PICKUP);
const receiver = await startReceiver();
afterAll(() => receiver.close());

describe.each(VERSIONS)('UCP %s', (version) => {
  const faultsIn = officialSchemas(version);
  const types = version === AUGUST ? 'common/types' : 'shopping/types';

  function expectSums({ totals }: Json) {
    const parts = totals.filter(({ type }: Json) => type !== 'total');
    const signOf = ({ type }: Json) => (isJanuary(version) && type.endsWith('discount') ? -1 : 1);
    const sum = parts.reduce((all: number, part: Json) => all + signOf(part) * part.amount, 0);
    expect(sum).toBe(amountOf({ totals }, 'total'));
  }

  function valid(session: UcpSession) {
    const { checkout } = session;
    const definition = isJanuary(version) ? 'checkout' : 'dev.ucp.shopping.checkout';
    expect(faultsIn('shopping/checkout.json', checkout)).toEqual([]);
    for (const extension of ['fulfillment', 'discount', 'buyer_consent']) {
      expect(faultsIn(`shopping/${extension}.json#/$defs/${definition}`, checkout)).toEqual([]);
    }
    [checkout, ...checkout.line_items].forEach(expectSums);
    expect(JSON.stringify(checkout)).not.toMatch(/vt_|credential|:null/);
    return session;
  }

  test('the schemas can fail', () => {
    expect(faultsIn('shopping/checkout.json', { id: 'x' })).not.toEqual([]);
  });

  test('the profile is valid', async () => {
    const profile = await (await fetch(`${ucp.shop.info.url}/.well-known/ucp/${version}`)).json();
    const business =
      version === AUGUST
        ? 'profile.json#/$defs/business_schema'
        : 'discovery/profile.json#/$defs/business_profile';
    expect(faultsIn(version === FIRST ? 'discovery/profile.json' : business, profile)).toEqual([]);
  });

  describe.each(TRANSPORTS)('over %s', (transport) => {
    async function ready() {
      const buyer = await ucp.buyer(version, transport);
      const opened = valid(await buyer.open(await ucp.shop.addProduct()));
      expect(opened.checkout.status).toBe('incomplete');
      const consent =
        version === AUGUST
          ? { 'dev.ucp.consent.marketing': { granted: true, source: 'platform' } }
          : { marketing: true };
      const discounts = { codes: ['10OFF', 'SHIPFREE', 'NOPE'] };
      const fields = { buyer: { ...SAMPLE_BUYER, consent }, fulfillment: SHIPPING, discounts };
      const session = valid(await buyer.update(opened, fields));
      expect(session.checkout).toMatchObject({ status: 'ready_for_complete', buyer: { consent } });
      expect(amountOf(session.checkout, 'discount')).toBe(isJanuary(version) ? 700 : -700);
      expect(session.total).toBe(1931);
      return { buyer, session };
    }

    test('a plain purchase', async () => {
      const { buyer, session } = await ready();
      const { checkout } = valid(await buyer.complete(session, await buyer.tokenize(session)));
      expect(checkout).toMatchObject({
        status: 'completed',
        ucp: { version },
        order: { id: expect.any(String) },
      });
      expect(checkout.continue_url).toBeUndefined();
      expect(valid(await buyer.get(session.id)).checkout).toEqual(checkout);
      expect(await ucp.shop.paymentsBecome(session.id, 'captured')).toMatchObject([{ amount: 1931 }]);
    });

    test('a declined purchase, then canceled', async () => {
      const { buyer, session } = await ready();
      const { checkout } = valid(
        await buyer.complete(session, await buyer.tokenize(session, SANDBOX_CARDS.declined)),
      );
      expect(errorsIn(checkout)).toMatchObject([{ code: 'payment_failed', severity: 'recoverable' }]);
      expect(valid(await buyer.cancel(session)).state).toBe('canceled');
      expect(await ucp.shop.ordersOf(session.id)).toEqual([]);
    });

    test('a 3DS purchase', async () => {
      const { buyer, session } = await ready();
      const token = await buyer.tokenize(session, SANDBOX_CARDS['3ds']);
      const challenged = valid(await buyer.complete(session, token));
      expect(challenged.checkout).toMatchObject({
        status: 'requires_escalation',
        continue_url: expect.any(String),
      });
      expect(errorsIn(challenged.checkout)).toMatchObject([
        { code: 'requires_3ds', severity: 'requires_buyer_input' },
      ]);
      await answerChallenge(challenged);
      expect(valid(await buyer.complete(session, token)).state).toBe('completed');
      await ucp.shop.paymentsBecome(session.id, 'captured');
    });
  });

  test('pickup, digital goods and missing stock', async () => {
    const buyer = await ucp.buyer(version);
    const fulfillment = { methods: [{ type: 'pickup' }] };
    expect(valid(await buyer.open('mug', { fulfillment })).checkout.status).toBe('ready_for_complete');
    expect(errorsIn(valid(await buyer.open('care-guide')).checkout)).toMatchObject([
      { path: '$.buyer.email' },
    ]);
    expect(errorsIn(valid(await buyer.open('tee-striped--xl')).checkout)[0].code).toBe('out_of_stock');
  });

  test('an error without a checkout', async () => {
    const buyer = await ucp.buyer(version);
    const { status, body } = await buyer.send('create_checkout', { body: buyer.checkoutOf('nothing') });
    expect(status).toBe(isJanuary(version) ? 400 : 200);
    expect(faultsIn(`${types}/message_error.json`, body.messages[0])).toEqual([]);
    if (!isJanuary(version)) expect(faultsIn(`${types}/error_response.json`, body)).toEqual([]);
  });

  test("an order's webhooks, from placed to refunded, and a canceled one's", async () => {
    const buyer = await ucp.buyer(version, 'rest', { webhookUrl: receiver.url });
    for (const changes of [['ship', 'deliver', 'refund'], ['cancel']]) {
      const session = await buyer.open('mug', { fulfillment: SHIPPING, discounts: { codes: ['10OFF'] } });
      const { order } = (await buyer.complete(session, await buyer.tokenize(session))).checkout;
      await ucp.shop.paymentsBecome(session.id, 'captured');
      for (const change of changes) {
        const body = change === 'refund' ? { amount: 500 } : {};
        expect((await ucp.shop.admin.post(`/orders/${order.id}/${change}`, body, randomUUID())).status).toBe(
          200,
        );
      }
      await eventually(() => {
        const adjustments = receiver.accepted(order.id).at(-1)?.body.adjustments;
        return adjustments?.some(({ type, status }: Json) => type === 'refund' && status === 'completed');
      });
      const bodies = receiver.accepted(order.id).map(({ body }) => body);
      if (!isJanuary(version)) bodies.push((await buyer.send('get_order', { id: order.id })).body);
      for (const body of bodies) expect(faultsIn('shopping/order.json', body)).toEqual([]);
      bodies.forEach(expectSums);
    }
  });

  if (isJanuary(version)) return;

  test.each(['rest', 'mcp'] as const)('catalog and cart over %s', async (transport) => {
    const buyer = await ucp.buyer(version, transport);
    const ask = async (operation: string, body: object, schema: string) => {
      const { payload } = await buyer.send(operation, { body });
      expect(faultsIn(`shopping/${schema}`, payload)).toEqual([]);
      return payload;
    };
    const found = await ask(
      'search_catalog',
      { query: 'shirt' },
      'catalog_search.json#/$defs/search_response',
    );
    expect(found.products.length).toBeGreaterThan(1);
    const ids = found.products.map(({ id }: Json) => id);
    const looked = await ask('lookup_catalog', { ids }, 'catalog_lookup.json#/$defs/lookup_response');
    expect(looked.products).toHaveLength(ids.length);
    await ask('get_product', { id: 'tee-striped--m' }, 'catalog_lookup.json#/$defs/get_product_response');
    const basket = buyer.checkoutOf('mug', { discounts: { codes: ['10OFF'] } });
    expectSums(await ask('create_cart', basket, 'discount.json#/$defs/dev.ucp.shopping.cart'));
  });
});
