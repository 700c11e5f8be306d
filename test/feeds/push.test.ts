import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { eventually } from '../support/processes.ts';
import { DevShop, type Json } from '../support/shop.ts';
import { startFeedHost } from './feed-host.ts';

const TOKEN = 'token-that-the-agent-issued';

let shop: DevShop, host: Awaited<ReturnType<typeof startFeedHost>>, path: string;
beforeAll(async () => {
  [shop, host] = await Promise.all([DevShop.start(), startFeedHost(TOKEN)]);
  path = `/agents/${(await shop.addAgent()).id}/feed`;
});
afterEach(() => void (host.before = host.after = () => undefined));
afterAll(async () => {
  host?.close();
  await shop?.close();
});

const setUp = (more = {}) =>
  shop.admin.send<Json>('PUT', path, { url: host.url, token: TOKEN, interval_seconds: 1, ...more });
const status = async () => (await shop.admin.get<Json>(path)).body;
const priceAtAgent = (id, amount) => eventually(() => host.variant(id)?.price?.amount === amount);
const sentSince = (count) =>
  host.requests.slice(count).flatMap(({ body }) => body.products.map(({ id }) => id));

async function nextPass() {
  const { synced_at } = await status();
  await eventually(async () => (await status()).synced_at !== synced_at);
}

test('refuses a feed whose URL holds credentials, and one for no agent', async () => {
  expect((await setUp({ url: host.url.replace('//', '//user:password@') })).body).toMatchObject({
    code: 'invalid',
    param: '$.url',
  });
  expect((await shop.admin.send('PUT', '/agents/none/feed', { url: host.url, token: TOKEN })).status).toBe(
    404,
  );
  expect((await shop.admin.get(path)).status).toBe(404);
});

test('shows why a push fails, and then creates the feed and sends the whole catalog', async () => {
  await setUp({ token: 'wrong' });
  await eventually(async () => (await status()).error?.includes('401'));
  for (let count = 0; count < 110; count++) await shop.addProduct({}, `filler-${count}`);
  await setUp();
  await eventually(async () => (await status()).synced_at);
  expect(await status()).toEqual({
    url: host.url,
    feed_id: 'feed_1',
    interval_seconds: 1,
    synced_at: expect.any(String),
    refused: [],
  });
  const { stdout } = await shop.run('feed', 'export');
  expect([...host.products.values()]).toEqual(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  );
});

test('sends only what has changed: a price, a sale that empties the stock, and a withdrawal', async () => {
  const count = host.requests.length;
  const id = await shop.addProduct({ stock: 1 });
  await priceAtAgent(id, 2000);
  await shop.addProduct({ stock: 1, price: 1500 }, id);
  await priceAtAgent(id, 1500);
  await shop.buy(id);
  await eventually(() => host.variant(id).availability.status === 'out_of_stock');
  await shop.addProduct({ active: false }, id);
  await eventually(() => host.variant(id).availability.status === 'discontinued');
  await nextPass();
  await nextPass();
  expect(sentSince(count)).toEqual([id, id, id, id]);
});

test('a product that the agent refuses is reported, and holds no other back', async () => {
  host.before = (products) => (products.some(({ id }) => id === 'filler-50') ? 400 : undefined);
  host.products.clear();
  await setUp();
  await eventually(async () => (await status()).synced_at);
  expect((await status()).refused).toEqual([
    { id: 'filler-50', reason: 'The agent answered 400: Not this one' },
  ]);
  expect([...host.products.keys()].filter((id) => id.startsWith('filler'))).toHaveLength(109);
  expect(host.requests.filter(({ path, status }) => path === '/feeds' && status === 201)).toHaveLength(1);
});

test('after kill -9 in mid-push, a price that has changed back is still corrected', async () => {
  const id = await shop.addProduct();
  await priceAtAgent(id, 2000);
  await nextPass();
  host.after = () => new Promise(() => undefined);
  await shop.addProduct({ price: 900 }, id);
  await priceAtAgent(id, 900);
  await shop.addProduct({ price: 2000 }, id);
  await shop.server.stop();
  host.after = () => undefined;
  expect(host.variant(id).price.amount).toBe(900);
  await shop.restart();
  await priceAtAgent(id, 2000);
});

test('keeps the token out of the data folder and the log', async () => {
  const files = (await readdir(shop.data, { withFileTypes: true })).filter((entry) => entry.isFile());
  for (const { name } of files) expect((await readFile(join(shop.data, name))).includes(TOKEN)).toBe(false);
  expect(shop.server.output).not.toContain(TOKEN);
});

test('removing the feed ends its workflow', async () => {
  expect((await shop.admin.send('DELETE', path)).status).toBe(200);
  const workflow = `${shop.info.temporalUiUrl}/api/v1/namespaces/default/workflows/feed-${path.split('/')[2]}`;
  await eventually(async () =>
    (await (await fetch(workflow)).text()).includes('WORKFLOW_EXECUTION_STATUS_COMPLETED'),
  );
  expect((await shop.admin.get(path)).status).toBe(404);
});
