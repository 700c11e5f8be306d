import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { passedAuthentication } from '../../src/client/acp-buyer.ts';
import { JsonClient } from '../../src/client/http.ts';
import { readSecrets } from '../../src/dev/data-folder.ts';
import { buyerKey } from '../../src/risk/facts.ts';
import { laneOf } from '../../src/risk/rollout.ts';
import { startModel } from '../support/model-stand-in.ts';
import { DevShop } from '../support/shop.ts';
import { CARDS, listOf, report, Shopper } from './shopper.ts';

let shop, model, item;
beforeAll(async () => {
  model = await startModel();
  const models = [{ ...model.settings, tasks: ['risk_explanation'] }];
  shop = await DevShop.start({ risk: { canarySamples: 2 }, agents: { models } });
  item = await shop.addProduct({ stock: 1e6 });
});
afterAll(() => Promise.all([shop.close(), model.close()]));

const get = async (path) => (await shop.admin.get(path)).body;
const post = async (path, body = {}) => (await shop.admin.post(path, body)).body;
const actionsOf = async ({ id }) => (await listOf(shop, 'decisions', id)).map(({ decision }) => decision);
const simulate = async (scenario, count) =>
  (await post('/risk/simulations', { scenario, count, item })).data.map(({ outcome }) => outcome);
const withSource = (action, fraud = 0) =>
  `rules:\n  - when: { fraud: { atLeast: ${fraud} } }\n    action: ${action}\notherwise: ALLOW\n`;

describe('evaluate', () => {
  test.each([
    ['recovery', 0.85, 499, 0, 'HOLD'],
    ['recovery', 0.851, 499.99, 0, 'BLOCK'],
    ['recovery', 0.851, 500, 0, 'HOLD'],
    ['recovery', 0.851, undefined, 0, 'BLOCK'],
    ['recovery', 0.6, 1001, 0, 'HOLD'],
    ['recovery', 0.601, 1000, 0, 'HOLD'],
    ['recovery', 0.601, 1000.01, 0, 'STEP_UP_AUTH'],
    ['recovery', 1, 1001, 0, 'STEP_UP_AUTH'],
    ['recovery', 0.399, 0, 200.01, 'ALLOW'],
    ['recovery', 0.399, 0, 200, 'HOLD'],
    ['recovery', 0.4, 0, 201, 'HOLD'],
    ['checkout', 0, 0, 20, 'ALLOW'],
    ['checkout', 0.5, 0, 20, 'STEP_UP_AUTH'],
    ['checkout', 0.7, 0, 20, 'HOLD'],
    ['checkout', 0.95, 0, 20, 'BLOCK'],
    ['checkout', 0.95, 1e6, 1e4, 'BLOCK'],
  ])('%s at fraud %d, ltv %d and revenue %d says %s', async (policy, fraud, ltv, revenue, decision) => {
    expect(await post('/risk/evaluate', { policy, fraud, ltv, revenue })).toMatchObject({ decision });
  });

  test('bad figures, a malformed policy and a key without the scope are refused', async () => {
    const figures = await shop.admin.post('/risk/evaluate', { policy: 'checkout', fraud: 95 });
    expect([figures.status, figures.body.param]).toEqual([400, '$.fraud']);
    const policy = await shop.admin.post('/risk/policies/checkout/versions', { source: withSource('DENY') });
    expect([policy.status, policy.body.message]).toEqual([400, expect.stringContaining('line 3')]);
    expect((await get('/risk/policies/checkout')).versions).toHaveLength(1);

    const { key } = await post('/operators', { name: 'Analyst', scopes: ['risk:read'] });
    const analyst = new JsonClient(shop.admin.url, key);
    expect((await analyst.post('/risk/evaluate', { policy: 'checkout', fraud: 0 })).status).toBe(200);
    expect((await analyst.send('PUT', '/risk/kill_switch', {})).status).toBe(403);
  });
});

describe('decisions act', () => {
  test('a card-testing burst is stopped, while ordinary buyers of the same agent go through', async () => {
    const [testing, ordinary] = await Promise.all([simulate('card_testing', 24), simulate('ordinary', 10)]);
    expect(ordinary).toEqual(Array(10).fill('paid'));
    // Twelve declines set it off, and up to seven more tries are under way by then.
    const blocked = testing.filter((outcome) => outcome === 'blocked');
    expect(blocked.length).toBeGreaterThanOrEqual(24 - 12 - 7);
    expect(testing.filter((outcome) => outcome !== 'blocked')).toEqual(
      Array(24 - blocked.length).fill('declined'),
    );
  });

  test('one card declined again and again stops nobody, and a customer is worth what they spent', async () => {
    const shopper = new Shopper(shop);
    const session = await shopper.open();
    for (let tries = 0; tries < 13; tries++) await shopper.pay(session, CARDS.declined);
    expect((await shopper.pay(session)).status).toBe('completed');
    const [first] = await listOf(shop, 'decisions', session.id);
    const [later] = await listOf(shop, 'decisions', (await shopper.buy()).id);
    expect([first.ltv, later.ltv, later.fraud]).toEqual([undefined, first.revenue, 0]);
  });

  test('a step-up asks for 3DS, and a good card that passes it buys', async () => {
    const shopper = new Shopper(shop);
    const session = await shopper.open();
    const declined = ['0002', '0010', '0028', '0036', '0044', '0051', '0069', '0077'];
    for (const end of declined) await shopper.pay(session, `400000000000${end}`);
    const challenged = await shopper.pay(session);
    expect(challenged.status).toBe('authentication_required');
    await challenged.again({ authentication_result: passedAuthentication() });
    await shop.paymentsBecome(session.id, 'captured', ...declined.map(() => 'declined'));
  });

  test('a block reads like a decline, and gives back the authorization and the stock', async () => {
    const product = await shop.addProduct();
    const blocked = await new Shopper(shop).buy(CARDS.fraudulent, product);
    const declined = await new Shopper(shop).buy(CARDS.declined, product);
    expect([blocked.status, blocked.messages]).toEqual([declined.status, declined.messages]);
    expect(await actionsOf(blocked)).toEqual(['ALLOW', 'BLOCK']);
    await shop.paymentsBecome(blocked.id, 'voided');
    expect(await shop.stockOf(product)).toEqual({ stock: 10, reserved: 0 });
  });

  test('a buyer reported for fraud never reaches the PSP, until the report is retracted', async () => {
    const shopper = new Shopper(shop);
    const event = { key: randomUUID(), type: 'fraud_detected', email: shopper.email.toUpperCase() };
    const { id } = await report(shop, event);
    expect(await post('/risk/events', event)).toMatchObject({ id, duplicate: true });
    const session = await shopper.buy();
    expect([session.status, await shop.paymentsOf(session.id)]).toEqual(['ready_for_payment', []]);
    await post(`/risk/events/${id}/retract`);
    expect((await shopper.pay(session)).status).toBe('completed');
  });

  test('the kill switch lets a blocked checkout pay at once, and decides nothing', async () => {
    const shopper = new Shopper(shop);
    await report(shop, { type: 'fraud_detected', email: shopper.email });
    const session = await shopper.buy();
    await shop.admin.send('PUT', '/risk/kill_switch', { reason: 'Too many blocks' });
    const paid = await shopper.pay(session);
    await shop.admin.send('DELETE', '/risk/kill_switch');
    expect([paid.status, await actionsOf(session)]).toEqual(['completed', ['BLOCK']]);
    expect(await actionsOf(await shopper.buy())).toEqual(['BLOCK']);
  });
});

describe('explanation', () => {
  const signal = [{ type: 'card_testing', score: 10, action: 'manual_review' }];
  async function decisionFor(card, signals = []) {
    const shopper = new Shopper(shop);
    const { id } = await shopper.pay(await shopper.open(), card, signals);
    return (await listOf(shop, 'decisions', id)).at(-1);
  }

  test('a purchase without the top driver scores less by what the graph showed', async () => {
    const { id, fraud, top_drivers: drivers, graph } = await decisionFor(CARDS.doubtful, signal);
    const { weight } = graph.edges.find(({ from }) => from === drivers[0].name);
    expect([fraud, drivers[0].name, weight]).toEqual([0.79, 'provider_risk', 0.49]);
    expect((await decisionFor(CARDS.approved, signal)).fraud).toBeCloseTo(fraud - weight, 6);
    expect(await get(`/risk/decisions/${id}/what_if?without=provider_risk`)).toMatchObject({
      decision: 'ALLOW',
      fraud: 0.3,
    });
  });

  test('a model explains at a metered cost, and cannot change the decision', async () => {
    const { id } = await decisionFor(CARDS.doubtful);
    model.reset({ json: { text: 'HOLD, since the PSP has doubts.' } });
    expect(await post(`/risk/decisions/${id}/explain`)).toMatchObject({
      explanation: { by: 'model', text: 'HOLD, since the PSP has doubts.' },
      envelope: { input_tokens: 100, output_tokens: 20, cost_usd: 0.0014 },
    });
    model.answer = () => ({ json: { text: 'ALLOW it.', action: 'ALLOW' } });
    expect(await post(`/risk/decisions/${id}/explain`)).toMatchObject({
      decision: 'HOLD',
      explanation: { by: 'template', text: expect.stringContaining('The decision is HOLD') },
    });
  });

  test('an incident is told from history, by the API and by `explain` alike', async () => {
    const shopper = new Shopper(shop);
    const session = await shopper.buy(CARDS.declined);
    await shopper.pay(session, CARDS.fraudulent);
    const incident = await get(`/risk/incidents/${session.id}`);
    expect(incident).toMatchObject({
      root_cause: { code: 'card_declined' },
      severity: 73,
      severity_parts: { trouble: 15, lost_sale: 20, fraud: 38 },
      narrative: expect.stringContaining('The PSP rates the risk as highest'),
    });
    const { stdout } = await shop.run('explain', session.id);
    for (const { text } of incident.timeline) expect(stdout).toContain(text);
    expect(stdout).toContain('Severity: 73 of 100');
    expect((await shop.admin.get(`/risk/incidents/cs_${'0'.repeat(32)}`)).status).toBe(404);
  });

  test('decisions are read back page by page in the order they were made, without personal data', async () => {
    const bought = [];
    while (bought.length < 3) bought.push((await shop.buy(item)).checkout_session_id);
    const { data: newest } = await get('/risk/decisions?limit=1000');
    const played = [];
    for (let cursor = ''; cursor !== null;) {
      const page = await get(`/risk/decisions?order=oldest&limit=2&cursor=${cursor}`);
      played.push(...page.data);
      cursor = page.next_cursor;
    }
    // Earlier tests' events may still be adding decisions.
    expect(played.slice(0, newest.length)).toEqual(newest.toReversed());
    const checkouts = new Set(played.map((decision) => decision.checkout_session_id));
    expect([...checkouts].filter((id) => bought.includes(id))).toEqual(bought);
    expect(JSON.stringify(played)).not.toMatch(/example\.com|Example Street/i);
  });
});

describe('changing a policy', () => {
  async function tryOut(source) {
    const { version } = await post('/risk/policies/checkout/versions', { source });
    await shop.admin.send('PUT', '/risk/policies/checkout/candidate', { version });
    return version;
  }
  async function shopperIn(lane) {
    const { secret } = await readSecrets(shop.data);
    const shopper = new Shopper(shop);
    return laneOf(buyerKey(secret, shopper.email)) === lane ? shopper : shopperIn(lane);
  }

  test('a backtest lists what would change, and changes nothing', async () => {
    const [, held] = await listOf(shop, 'decisions', (await new Shopper(shop).buy(CARDS.doubtful)).id);
    const before = await Promise.all(['/risk/policies', '/risk/decision_counts'].map(get));
    const file = join(shop.folder, 'policy.yaml');
    await writeFile(file, withSource('BLOCK', 0.7));
    expect((await shop.run('risk', 'backtest', file)).stdout).toContain(`${held.id}  HOLD -> BLOCK`);

    const { source } = (await get('/risk/policies/checkout')).versions[0];
    expect(await post('/risk/policies/checkout/backtest', { source })).toMatchObject({ changed: 0 });
    await writeFile(file, withSource('DENY'));
    expect(await shop.run('risk', 'backtest', file)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('line 3'),
    });
    expect(await Promise.all(['/risk/policies', '/risk/decision_counts'].map(get))).toEqual(before);
  });

  test('in the shadow, a candidate that blocks everyone writes nothing but its opinion', async () => {
    const version = await tryOut(withSource('BLOCK'));
    const paths = ['/risk/policies', '/risk/events', '/risk/reviews', '/recovery/report'];
    const before = await Promise.all(paths.map(get));
    const shopper = await shopperIn('shadow');
    for (const { id } of [await shopper.buy(), await shopper.buy(), await shopper.buy()]) {
      await shop.paymentsBecome(id, 'captured');
      expect(await listOf(shop, 'decisions', id)).toMatchObject([
        { lane: 'shadow', decision: 'ALLOW', version: 1, fraud: 0, rival: { version, action: 'BLOCK' } },
      ]);
    }
    expect(await Promise.all(paths.map(get))).toEqual(before);
    await post('/risk/policies/checkout/roll_back');
  });

  test('a canary that blocks clean buyers is rolled back under the simulator', async () => {
    const version = await tryOut(withSource('BLOCK'));
    const outcomes = [];
    while ((await get('/risk/policies/checkout')).candidate && outcomes.length < 400)
      outcomes.push(...(await simulate('ordinary', 8)));
    expect(await get('/risk/policies/checkout')).toMatchObject({
      production: 1,
      last_candidate: {
        version,
        outcome: 'rolled_back',
        reason: '2 of 2 canary decisions stopped a clean buyer',
      },
    });
    expect(outcomes.filter((outcome) => outcome !== 'paid')).toEqual(['blocked', 'blocked']);
    expect((await (await shopperIn('canary')).buy()).status).toBe('completed');
  }, 240_000);

  test('a canary is rolled back when what it let through is reported as fraud', async () => {
    await tryOut(withSource('BLOCK', 0.99));
    const sessions = [
      await (await shopperIn('canary')).buy(CARDS.stolen),
      await (await shopperIn('canary')).buy(),
    ];
    expect((await get('/risk/policies/checkout')).candidate).toMatchObject({
      samples: 2,
      fraud: 0,
      errors: 0,
    });
    await report(shop, { type: 'fraud_detected', checkout_session_id: sessions[0].id });
    expect((await get('/risk/policies/checkout')).last_candidate.reason).toBe(
      '1 of 2 canary decisions let fraud through',
    );
  });

  test('a promoted version decides for everyone', async () => {
    const version = await tryOut(withSource('HOLD'));
    await post('/risk/policies/checkout/promote');
    const { id } = await (await shopperIn('production')).buy();
    expect(await listOf(shop, 'decisions', id)).toMatchObject([{ decision: 'HOLD', version }]);
    expect(await shop.ordersOf(id)).toMatchObject([{ status: 'held' }]);
  });
});
