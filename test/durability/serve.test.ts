import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { definitely } from '../chaos/buyers.ts';
import { Cluster } from '../support/cluster.ts';
import { startModel } from '../support/model-stand-in.ts';
import { eventually, evertill } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { makeShopFolder } from '../support/shop.ts';
import { startTemporalGate } from '../support/temporal-gate.ts';

const LIVE = { publicUrl: 'https://shop.example', payments: { provider: 'stripe', merchantId: 'shop' } };

let shop, gate, model;

beforeAll(async () => {
  model = await startModel();
  const agents = { models: [{ ...model.settings, tasks: ['research'] }] };
  shop = await Cluster.prepare({ agents }, { replicas: 1 });
  gate = await startTemporalGate(shop.folder, shop.urlOf('temporal'));
  Object.assign(shop.env, gate.env);
  await shop.start();
});
afterAll(async () => {
  model.close();
  await shop.close();
  gate.close();
});

test.each([
  ['the sandbox provider', { publicUrl: LIVE.publicUrl }, [], {}, 'takes no real money'],
  ['a plain-HTTP URL', { ...LIVE, publicUrl: 'http://shop.example' }, [], {}, 'must use HTTPS'],
  ['a missing secret', LIVE, [], { EVERTILL_SECRET: '' }, 'EVERTILL_SECRET: is not set'],
  ["a missing provider's key", LIVE, [], { STRIPE_SECRET_KEY: '' }, 'STRIPE_SECRET_KEY is not set'],
  ['a role with a database of its own', LIVE, ['--role', 'api'], { DATABASE_URL: '' }, 'needs DATABASE_URL'],
])('serve refuses %s', async (_, settings, flags, env, message) => {
  const folder = await makeShopFolder(settings);
  const args = ['serve', '--port', '0', '--shop', join(folder, 'shop'), ...flags];
  const { code, stderr } = await evertill(args, { ...shop.env, ...env });
  await rm(folder, { recursive: true });
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test.each([
  [{ TEMPORAL_API_KEY: 'another-key' }, 'Wrong API key'],
  [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: '' }, 'self-signed certificate'],
  [{ TEMPORAL_TLS_CLIENT_KEY_PATH: '' }, 'TEMPORAL_TLS_CLIENT_KEY_PATH is not set'],
])('with %j, serve says why Temporal cannot be used', async (env, message) => {
  const { code, stderr } = await evertill(['serve', '--test', '--port', '0'], { ...shop.env, ...env });
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test('on SIGTERM the API and the worker finish a payment in flight, and exit with 0', async () => {
  const session = await shop.open(await shop.addProduct());
  const token = await shop.buyer.tokenize(session);
  await shop.setFaults({ latency_ms: 2000 });
  const completing = shop.buyer.complete(session.id, token);
  await eventually(async () => (await shop.buyer.get(session.id)).body.status === 'in_progress');

  const [[api], [worker]] = [shop.membersOf('api'), shop.membersOf('worker')];
  await api.server.stop('SIGTERM');
  expect((await completing).body.status).toBe('completed');
  await worker.server.stop('SIGTERM');
  expect([api.server.child.exitCode, worker.server.child.exitCode]).toEqual([0, 0]);
  // No worker is left that could capture it later.
  await shop.paymentsBecome(session.id, 'captured');
  await shop.setFaults();
  await shop.revive();
});

test('a call that is turned away just as a new worker takes over does not stall the webhook', async () => {
  const receiver = await startReceiver();
  try {
    receiver.answer = () => new Promise(() => undefined);
    const { buyer } = await shop.addAgent({ webhook_url: receiver.url });
    const session = await shop.open(await shop.addProduct(), 1, buyer);
    const token = await buyer.tokenize(session);
    // The repeat is answered once the order is in the history, while the first try of the webhook still hangs.
    for (let sent = 0; sent < 2; sent++) await buyer.complete(session.id, token, {}, 'pay');
    await shop.kill('worker');
    receiver.answer = () => 200;
    const canceling = definitely(() => buyer.cancel(session.id));
    await shop.revive();
    expect((await canceling).status).toBe(405);
    await eventually(() => receiver.accepted(session.id).length > 0);
  } finally {
    receiver.close();
  }
});

test("a purchase goes through while a hung model holds all of its queue's slots", async () => {
  model.answer = () => ({ hang: 'before_headers' });
  await Promise.all(Array.from({ length: 110 }, () => shop.admin.post('/runs', { objective: 'Wait' })));
  await eventually(() => model.requests.length >= 100);
  const order = await shop.buy(await shop.addProduct());
  await shop.paymentsBecome(order.checkout_session_id, 'captured');
});
