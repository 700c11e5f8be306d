import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { riskSchema } from '../../src/risk/settings.ts';
import { Loomi } from '../../src/risk/sources/loomi.ts';
import { eventually } from '../support/processes.ts';
import { DevShop } from '../support/shop.ts';
import { startBloomreach } from './bloomreach-stand-in.ts';
import { startLoomi } from './loomi-stand-in.ts';
import { CARDS, lastEventOf, listOf, report, Shopper } from './shopper.ts';

let shop, loomi, bloomreach;
beforeAll(async () => {
  [loomi, bloomreach] = await Promise.all([startLoomi(), startBloomreach()]);
  const settings = {
    risk: { loomi: { ...loomi.settings, callEvery: '10ms' } },
    recovery: { waitAfterDecline: '10ms', firstRetryAfter: '200ms', bloomreach: bloomreach.settings },
  };
  shop = await DevShop.start(settings, { ...bloomreach.env, LOOMI_TOKEN: loomi.token });
});
afterEach(() => {
  Object.assign(loomi, { hangs: false, masks: false, calls: [] });
  bloomreach.failure = undefined;
});
afterAll(() => Promise.all([shop.close(), loomi.close(), bloomreach.close()]));

describe('Loomi Connect', () => {
  const client = (settings = {}, token = loomi.token) =>
    new Loomi(
      riskSchema.parse({ loomi: { ...loomi.settings, callEvery: '1ms', ...settings } }).loomi,
      'USD',
      token,
    );

  test("its tools inform an event's decision, and their answers are cached", async () => {
    const { email } = new Shopper(shop);
    const properties = { lifetime_value: 1234.5, tier: 'gold' };
    loomi.add(email, { properties, churn: 0.9, events: ['purchase', 'payment_failed'] });
    const event = { type: 'vip_risk', email, fraud_score: 0.7 };
    expect((await report(shop, event)).decision).toMatchObject({
      decision: 'STEP_UP_AUTH',
      ltv: 123_450,
      customer: { tier: 'gold', churn: 0.9, conversion_rate: 0.04 },
      agents: [{}, {}, { reasons: expect.arrayContaining(['Loomi lists 1 recent failures to buy']) }],
    });
    expect(bloomreach.updatesOf(email)).toMatchObject([{ properties: { evertill_vip_at_risk: true } }]);
    expect((await report(shop, event)).decision.ltv).toBe(123_450);
    expect(loomi.calls.map(({ name }) => name)).toEqual([
      'list_customers',
      'get_customer_properties',
      'get_customer_prediction_score',
      'list_customer_events',
      'execute_analytics',
      'get_api_trigger',
    ]);
  });

  test('what is missing or malformed is unknown, and never zero', async () => {
    loomi.add('odd@example.com', { properties: { lifetime_value: 'a lot' }, churn: 7 });
    const { profile, anomalies } = await client().read('odd@example.com');
    expect([profile.ltv, profile.churn, profile.tier]).toEqual([undefined, undefined, undefined]);
    expect(anomalies).toEqual([
      "Loomi's lifetime_value is malformed",
      'Loomi gave no usable answer to get_customer_prediction_score',
    ]);
    expect(await client({}, 'expired').read('odd@example.com')).toEqual({
      anomalies: ['Loomi could not be reached, or refused the token'],
    });
  });

  test.each([false, true])('a near match is someone else (identifiers masked: %s)', async (masks) => {
    loomi.masks = masks;
    loomi.add(`joann-${masks}@example.com`, { properties: { lifetime_value: 50 } });
    expect(await client().read(`ann-${masks}@example.com`)).toEqual({ profile: {}, anomalies: [] });
    expect((await client().read(`joann-${masks}@example.com`)).profile.ltv).toBe(5000);
  });

  test('calls take turns, and a crowd of look-ups is not all kept waiting', async () => {
    const [limited, startedAt] = [client({ callEvery: '100ms' }), Date.now()];
    const readings = await Promise.all(Array.from({ length: 10 }, () => limited.read('nobody@example.com')));
    expect(readings.filter(({ profile }) => profile)).toHaveLength(8);
    for (const [turn, { at }] of loomi.calls.entries())
      expect(at - startedAt).toBeGreaterThanOrEqual(turn * 99);
  });
});

describe('Bloomreach', () => {
  test.each([403, 200])(
    'a write refused with the status %i is a failure, and is not tried again',
    async (status) => {
      bloomreach.failure = status;
      const shopper = await new Shopper(shop).consent();
      const { id } = await shopper.buy(CARDS.declined);
      expect(await lastEventOf(shop, id)).toMatchObject({
        status: 'failed',
        outcome: `Bloomreach refused the write to /customers, with status ${status}`,
      });
      expect(bloomreach.requests.filter(({ raw }) => raw.includes(shopper.email))).toHaveLength(1);
      expect((await shop.admin.get('/recovery/report')).body.sent).toBe(0);
    },
  );

  test('with both down, checkouts go on and the write waits, through kill -9', async () => {
    [loomi.hangs, bloomreach.failure] = [true, 503];
    const shopper = await new Shopper(shop).consent();
    const { id } = await shopper.buy(CARDS.declined);
    await shop.paymentsBecome((await new Shopper(shop).buy()).id, 'captured');
    await eventually(async () => (await listOf(shop, 'events', id))[0].outcome?.includes('tried again'));
    const decision = (await listOf(shop, 'decisions', id)).at(-1);
    expect(decision.ltv).toBeUndefined();
    expect(decision.envelope.anomalies).toContain('Loomi could not be reached, or refused the token');

    // The next test needs checkouts that expire.
    const file = join(shop.folder, 'shop', 'shop.yaml');
    await writeFile(
      file,
      stringify({ ...parse(await readFile(file, 'utf8')), checkout: { expiresAfter: '4s' } }),
    );
    await shop.restart();
    bloomreach.failure = undefined;
    expect((await lastEventOf(shop, id)).outcome).toBe('A recovery message went out through Bloomreach');
    const customer_ids = { registered: shopper.email };
    expect(bloomreach.updatesOf(shopper.email)).toMatchObject([
      { customer_ids, properties: { evertill_recovery_initiated: true, evertill_recovery_revenue: 26.44 } },
    ]);
    expect(bloomreach.eventsOf(shopper.email)).toMatchObject([
      { customer_ids, event_type: 'payment_recovery_initiated', properties: { cause: 'payment_failed' } },
    ]);
  }, 180_000);

  test("an abandoned checkout's link opens one new checkout like it", async () => {
    const shopper = await new Shopper(shop).consent();
    const abandoned = await shopper.open();
    expect(await lastEventOf(shop, abandoned.id)).toMatchObject({
      type: 'cart_abandonment',
      status: 'handled',
    });
    const { link } = bloomreach.eventsOf(shopper.email)[0].properties;
    const click = async () =>
      (await fetch(link, { method: 'POST', redirect: 'manual' })).headers.get('location');
    const [first, second] = await Promise.all([click(), click()]);
    const { body: resumed } = await shop.buyer.get(/cs_\w+/.exec(first)[0]);
    expect([second, resumed.totals]).toEqual([first, abandoned.totals]);
    expect(resumed.id).not.toBe(abandoned.id);
  });
});
