import { randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { SAMPLE_ADDRESS, SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import { buyerKey } from '../../src/risk/facts.ts';
import { openTestDatabase } from '../support/databases.ts';
import { type ModelStandIn, startModel } from '../support/model-stand-in.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop, type Json } from '../support/shop.ts';
import { CUSTOMER_SECRET, customerToken, payAt, ToolClient } from '../support/tool-client.ts';
import { DESTINATION } from '../support/ucp-buyers.ts';
import { type ProfileHost, startProfileHost } from '../support/ucp-profiles.ts';
import { placesWith, remainsOf } from './remains.ts';

const ANN = { first_name: 'Annabel', last_name: 'Quillfeather', email: 'Ann.Q@example.com' };
const ANNS_STREET = '77 Marmalade Lane';
const ANNS_ID = 'customer-7391';
const ANNS_PARCEL = 'PARCEL-55019';
/** Her address begins like Ann's. */
const BEA = { first_name: 'Beatrix', last_name: 'Stays', email: 'bea+ann.q@example.org' };
const SLOW = 300_000;

let shop: DevShop;
let model: ModelStandIn;
let host: ProfileHost;
let receiver: Awaited<ReturnType<typeof startReceiver>>;
let product: string;

beforeAll(async () => {
  [model, host, receiver] = await Promise.all([startModel(), startProfileHost(), startReceiver()]);
  model.answer = () => ({ json: { summary: 'Nothing.', productIds: [] } });
  shop = await DevShop.start(
    {
      agents: { models: [{ ...model.settings, tasks: ['research'] }] },
      mail: { confirmations: 'all' },
      webhooks: { url: receiver.url },
    },
    { EVERTILL_CUSTOMER_SECRET: CUSTOMER_SECRET },
  );
  product = await shop.addProduct({ stock: 100 });
});
afterAll(async () => {
  await shop.close();
  for (const server of [model, host, receiver]) server.close();
});

async function admin(method: string, path: string, body?: object) {
  const reply = await shop.admin.send<Json>(method, path, body, { 'Idempotency-Key': randomUUID() });
  if (reply.status >= 300) throw new Error(`${method} ${path}: ${JSON.stringify(reply.body)}`);
  return reply.body;
}

async function open(buyer: object, line_one = SAMPLE_ADDRESS.line_one) {
  const fulfillment_details = { address: { ...SAMPLE_ADDRESS, line_one } };
  return (await shop.buyer.create({ items: [{ id: product, quantity: 1 }], buyer, fulfillment_details }))
    .body;
}

async function buy(buyer: object, street?: string) {
  const session = await open(buyer, street);
  await shop.buyer.complete(session.id, await shop.buyer.tokenize(session), { buyer });
  await shop.paymentsBecome(session.id, 'captured');
  return (await shop.ordersOf(session.id))[0];
}

function erasureBecomes(id: string, status: string): Promise<Json> {
  return eventually(async () => {
    const erasure = await admin('GET', `/erasures/${id}`);
    expect(erasure).toMatchObject({ status });
    return erasure;
  }, SLOW);
}

/** Ann uses every part of the shop that remembers a buyer. */
async function annShops() {
  await admin('PUT', '/recovery/consent', { email: ANN.email, consents: true });
  const order = await buy(ANN, ANNS_STREET);
  await admin('POST', `/orders/${order.id}/ship`, { tracking_number: ANNS_PARCEL });
  await admin('POST', `/orders/${order.id}/refund`, { amount: 100, reason: `${ANN.last_name} rang` });

  const ucp = await shop.addUcpBuyer(host, '2026-08-25', 'rest');
  const destinations = [{ ...DESTINATION, last_name: ANN.last_name, street_address: ANNS_STREET }];
  const fulfillment = { methods: [{ type: 'shipping', destinations }] };
  const session = await ucp.update(await ucp.open(product), { buyer: ANN, fulfillment });
  await ucp.complete(session, await ucp.tokenize(session));
  const [ucpOrder] = await shop.ordersOf(session.id);
  await admin('POST', `/orders/${ucpOrder.id}/cancel`, { reason: `${ANN.first_name} changed her mind` });
  await ucp.send('create_cart', { body: ucp.checkoutOf(product, { buyer: ANN }), key: randomUUID() });

  const signedIn = await ToolClient.connect(`${shop.info.url}/mcp`, shop.info.agentKey, {
    token: await customerToken(ANNS_ID),
  });
  await signedIn.add(product);
  await payAt(await signedIn.handoff());

  const declined = await open(ANN, ANNS_STREET);
  await shop.buyer.complete(declined.id, await shop.buyer.tokenize(declined, SANDBOX_CARDS.declined), {
    buyer: ANN,
  });
  const challenged = await open(ANN, ANNS_STREET);
  await shop.buyer.complete(challenged.id, await shop.buyer.tokenize(challenged, SANDBOX_CARDS['3ds']), {
    buyer: ANN,
  });
  await shop.buyer.create({ items: [{ id: 'not-sold', quantity: 1 }], buyer: ANN });
  const mistyped = await open(ANN);
  await shop.buyer.update(mistyped.id, { buyer: BEA });
  await shop.buyer.cancel(mistyped.id);

  await admin('POST', '/risk/events', { key: 'one', type: 'fraud_detected', email: ANN.email });
  const run = await admin('POST', '/runs', { objective: `A gift for\n${ANN.email}` });
  await eventually(async () => (await admin('GET', `/runs/${run.id}`)).status === 'done');
  const history = join(shop.folder, 'history.csv');
  await writeFile(history, `order_id,product_id,date,customer_id\n1,${product},2026-01-02,${ANNS_ID}\n`);
  expect(await shop.run('history', 'import', history)).toMatchObject({ code: 0 });
  return { order, declined, challenged, mistyped, ucp, ucpOrder };
}

test(
  'a buyer is exported and then erased: no key recovers her, and the books and the next buyer are as they were',
  async () => {
    const beas = await buy(BEA);
    await admin('POST', `/orders/${beas.id}/refund`, { amount: 100, reason: `Also tell ${ANN.email}.` });
    const { order, declined, challenged, mistyped, ucp, ucpOrder } = await annShops();
    const { secret } = JSON.parse(await readFile(join(shop.data, 'secrets.json'), 'utf8'));
    const anns = [...Object.values(ANN), ANNS_STREET, ANNS_ID, ANNS_PARCEL, buyerKey(secret, ANN.email)];
    const whom = ['--email', ANN.email.toUpperCase(), '--customer-id', ANNS_ID];

    const exported = await shop.run('buyer', 'export', ...whom);
    const { records } = JSON.parse(exported.stdout);
    expect(records.open_checkouts.map(({ id }: Json) => id).sort()).toEqual(
      [declined.id, challenged.id].sort(),
    );
    expect(records.orders).toHaveLength(3);
    for (const text of anns) expect(exported.stdout).toContain(text);
    expect(exported.stdout).not.toContain(BEA.first_name);

    // Each search can find her.
    const tables = [
      'checkout_listings',
      'closed_checkouts',
      'orders',
      'carts',
      'customers',
      'risk_marks',
      'past_orders',
      'agent_memories',
    ];
    expect(placesWith(await remainsOf(shop), ...anns)).toEqual(
      expect.arrayContaining([
        ...tables.map((name) => `table ${name}`),
        ...[
          `workflow checkout-${mistyped.id}`,
          'workflow event-',
          'workflow run_',
          'file temporal.db',
          'file mail/',
        ].map((place) => expect.stringContaining(place)),
      ]),
    );
    const books = async () =>
      (await admin('GET', '/orders')).data.map(({ id, status, total, totals, lines, payment }: Json) => {
        return { id, status, total, totals, lines, payment };
      });
    const before = await books();
    expect(records.exchanges.map(({ checkoutId }: Json) => checkoutId)).toContain(order.checkout_session_id);

    const erased = await shop.run('buyer', 'erase', ...whom, '--even-unshipped');
    expect(erased).toMatchObject({ code: 0, stdout: expect.stringMatching(/Workflows deleted: [1-9]/) });

    expect((await admin('GET', `/traffic?checkout_session_id=${order.checkout_session_id}`)).data).toEqual(
      [],
    );
    const remains = await remainsOf(shop);
    expect(placesWith(remains, ...anns)).toEqual([]);
    expect(placesWith(remains, BEA.email)).toEqual(
      expect.arrayContaining([
        expect.stringContaining(`checkout-${beas.checkout_session_id}`),
        'file temporal.db',
      ]),
    );
    expect(JSON.stringify(await admin('GET', `/orders/${beas.id}`))).toContain(BEA.email);

    expect(await books()).toEqual(before);
    await shop.paymentsBecome(challenged.id, 'voided');
    expect((await shop.stockOf(product)).reserved).toBe(0);
    const { body: session } = await shop.buyer.get(order.checkout_session_id);
    expect(session.status).toBe('completed');
    expect((await fetch(String(session.order?.permalink_url))).status).toBe(200);
    expect((await ucp.send('get_order', { id: ucpOrder.id })).status).toBe(200);
    expect((await ucp.get(ucpOrder.checkout_session_id)).state).toBe('completed');
    await admin('POST', `/orders/${order.id}/refund`, {});
    await shop.paymentsBecome(order.checkout_session_id, 'refunded');
    expect((await shop.run('orders', 'export')).stdout).toContain(order.id);
    expect(await shop.run('reconcile')).toMatchObject({ code: 0 });
  },
  2 * SLOW,
);

test(
  'an erasure waits for an unshipped order and for its webhook, through kill -9, and a repeat joins it',
  async () => {
    const email = 'waits@example.com';
    const order = await buy({ ...BEA, email });
    expect(await shop.run('buyer', 'erase', '--email', email)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(order.id),
    });
    expect(JSON.stringify(await admin('GET', `/orders/${order.id}`))).toContain(email);

    receiver.answer = () => 500;
    await admin('POST', `/orders/${order.id}/ship`, {});
    const [{ id }] = (await admin('GET', '/erasures')).data;
    expect(await admin('POST', '/erasures', { email })).toMatchObject({ id });
    const settlement = { kind: 'running_workflow', id: `settlement-${order.checkout_session_id}` };
    await eventually(async () => {
      expect((await admin('GET', `/erasures/${id}`)).waiting_for).toEqual([settlement]);
      return true;
    }, SLOW);

    receiver.answer = () => 200;
    await shop.restart();
    await erasureBecomes(id, 'done');
    expect(placesWith(await remainsOf(shop), email)).toEqual([]);
  },
  2 * SLOW,
);

test('a worker sweeps when it starts', async () => {
  const database = await openTestDatabase(shop.data);
  await database.transaction(
    (sql) => sql`INSERT INTO provider_events (id, received_at) VALUES ('ancient', 1)`,
  );
  await shop.restart();
  await eventually(
    async () => (await database.read`SELECT 1 FROM provider_events WHERE id = 'ancient'`).length === 0,
  );
  await database.close();
});

test('a request must name a buyer and come from an admin, and a stranger has nothing to erase', async () => {
  const { key } = await admin('POST', '/operators', { name: 'Support', scopes: ['orders:write'] });
  for (const path of ['/erasures', '/personal_data/export']) {
    for (const body of [{}, { email: '%' }, { email: 'a@b c@d' }, { customer_id: '' }])
      expect((await shop.admin.post(path, body)).status).toBe(400);
    const asSupport = await shop.admin.send(
      'POST',
      path,
      { email: BEA.email },
      { Authorization: `Bearer ${key}` },
    );
    expect(asSupport.status).toBe(403);
  }
  expect(
    (await shop.run('buyer', 'erase', '--email', '%@example.org', '--customer-id', '%')).stdout,
  ).toContain('Nothing was stored');
});
