import { once } from 'node:events';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { AcpBuyer, SAMPLE_ADDRESS } from '../../src/client/acp-buyer.ts';
import { eventually, evertill } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop, ONE_PROCESS } from '../support/shop.ts';

let shop;

beforeAll(async () => {
  shop = await DevShop.start({}, ONE_PROCESS);
});
afterAll(() => shop.close());

const isGone = (url) =>
  fetch(url).then(
    () => false,
    () => true,
  );

test('after kill -9 of everything in mid-payment, a restart finishes the checkout, its webhook and its keys', async () => {
  const receiver = await startReceiver();
  const agent = await shop.addAgent({ webhook_url: receiver.url });
  const item = await shop.addProduct();
  const body = { items: [{ id: item, quantity: 1 }], fulfillment_details: { address: SAMPLE_ADDRESS } };
  const { body: created } = await agent.buyer.create(body, 'create');
  const token = await agent.buyer.tokenize(created);
  receiver.answer = () => 503;
  const earlier = await shop.buy(item, 1, agent.buyer);

  await shop.setFaults({ lost_reply_rate: 1 });
  agent.buyer.complete(created.id, token, {}, 'complete').catch(() => undefined);
  await shop.paymentsBecome(created.id, 'authorized');
  const { agentKey } = shop.info;
  await shop.restart();
  await shop.setFaults();
  receiver.answer = () => 200;

  // Nobody retries: the workflow goes on by itself.
  await eventually(() =>
    [created.id, earlier.checkout_session_id].every((id) => receiver.accepted(id).length > 0),
  );
  await shop.paymentsBecome(created.id, 'captured');
  expect(await shop.stockOf(item)).toEqual({ stock: 8, reserved: 0 });

  const buyer = new AcpBuyer({ ...shop.info, agentKey: agent.key });
  expect((await buyer.create(body, 'create')).body).toEqual(created);
  const { body: completed } = await buyer.complete(created.id, token, {}, 'complete');
  expect(await shop.ordersOf(created.id)).toMatchObject([{ id: completed.order.id }]);
  expect(shop.info.agentKey).toBe(agentKey);
  receiver.close();
});

test('dev.json is private', async () => {
  expect((await stat(join(shop.data, 'dev.json'))).mode & 0o777).toBe(0o600);
});

test('a busy port, a busy data folder and a bad config each name the cause and the fix', async () => {
  const squatter = createServer().listen(0, '127.0.0.1');
  await once(squatter, 'listening');
  const { port } = squatter.address();
  expect(await shop.run('dev', '--port', String(port))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(new RegExp(`Port ${port} is in use.*--port`)),
  });
  squatter.close();
  expect((await shop.run('dev', '--port', '0')).stderr).toMatch(/Another `evertill dev` is using.*--data/);

  await writeFile(
    join(shop.folder, 'shop.yaml'),
    'name: Shop\ncurrency: JPY\nshipping:\n  options:\n    - { id: a, title: A, price: 4.99 }\n',
  );
  const { code, stderr } = await shop.run('dev', '--shop', shop.folder);
  expect(code).toBe(1);
  expect(stderr).toContain(
    'line 5, shipping.options.0.price: Write an amount of JPY with at most 0 decimals',
  );
  expect(stderr).toContain('links: This setting is required');
});

test('`serve` refuses the sandbox, a plain-HTTP URL and missing secrets', async () => {
  const config = await readFile(join(shop.folder, 'shop', 'shop.yaml'), 'utf8');
  const serve = async (publicUrl, ...flags) => {
    await writeFile(join(shop.folder, 'shop.yaml'), `${config}publicUrl: ${publicUrl}\n`);
    return (await evertill(['serve', '--shop', shop.folder, '--port', '0', ...flags])).stderr;
  };
  expect(await serve('http://shop.example')).toContain('publicUrl must use HTTPS');
  expect(await serve('https://shop.example')).toContain('The sandbox provider takes no real money');
  expect(await serve('https://shop.example', '--test')).toContain('EVERTILL_SECRET: is not set');
});

test('Temporal ends with `dev`, whether that is killed alone or gets Ctrl-C', async () => {
  shop.server.child.kill('SIGKILL');
  await eventually(() => isGone(shop.info.temporalUiUrl));

  await shop.restart();
  await shop.server.stop('SIGINT');
  expect(shop.server.child.exitCode).toBe(0);
  expect(await Promise.all([shop.info.url, shop.info.pspUrl].map(isGone))).toEqual([true, true]);
  await eventually(() => isGone(shop.info.temporalUiUrl));
});
