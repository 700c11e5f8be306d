import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { readDevInfo } from '../../src/dev/data-folder.ts';
import { evertill, EVERTILL, Server } from '../support/processes.ts';
import { makeShopFolder, ShopClient } from '../support/shop.ts';
import { ToolClient } from '../support/tool-client.ts';

const TUNNEL = 'https://demo.tunnel.example';

const shop = new ShopClient();
let folder, server, info;

beforeAll(async () => {
  folder = await makeShopFolder({ widget: { keyInUrl: true } });
  const data = join(folder, 'data');
  const flags = ['--shop', join(folder, 'shop'), '--data', data, '--port', '0', '--tunnel', TUNNEL];
  server = new Server(process.execPath, [EVERTILL, 'dev', ...flags]);
  info = await server.ready(() => readDevInfo(data));
  shop.connect(info);
});
afterAll(async () => {
  await server.stop();
  await rm(folder, { recursive: true, force: true, maxRetries: 5 });
});

test("a host with only a URL gets the widget, and links to the buyer's pages on the tunnel", async () => {
  const buyer = await ToolClient.connect(`${info.tunnelTarget}/mcp/key/${info.agentKey}`, 'none');
  const [{ uri }] = (await buyer.client.listResources()).resources;
  expect((await buyer.client.readResource({ uri })).contents[0].text).toMatch(/^<!doctype html>/);
  await buyer.add('mug');
  const [{ url }] = (await buyer.result('start_checkout'))._meta['evertill/handoffs'];
  const { origin, pathname } = new URL(url);
  expect(origin).toBe(TUNNEL);
  expect(await (await fetch(info.tunnelTarget + pathname)).text()).toContain('Stoneware Mug');
  expect(await readFile(join(folder, 'data', 'evertill.log'), 'utf8')).not.toContain(info.agentKey);
});

test.each([
  ['GET', '/dev/widget'],
  ['POST', '/dev/widget/mcp'],
  ['GET', '/console/'],
  ['GET', '/admin/orders'],
  ['POST', '/mcp/merchant'],
  ['POST', '/mcp/acp'],
  ['POST', '/checkout_sessions'],
  ['GET', '/.well-known/ucp'],
  ['GET', '/healthz'],
])('%s %s is not served on the tunnel', async (method, path) => {
  const headers = { Authorization: `Bearer ${info.operatorKey}` };
  expect((await fetch(info.tunnelTarget + path, { method, headers })).status).toBe(404);
});

test('the local port still serves the operator', async () => {
  expect((await shop.admin.get('/orders')).status).toBe(200);
});

test('no guard is relaxed: a key is needed, and a webhook may not name loopback', async () => {
  await expect(ToolClient.connect(`${info.tunnelTarget}/mcp`, 'unknown')).rejects.toThrow(/not known/);
  await expect(ToolClient.connect(`${info.tunnelTarget}/mcp/key/unknown`, 'none')).rejects.toThrow(
    /not known/,
  );
  await expect(shop.addAgent({ webhook_url: `${info.url}/hook` })).rejects.toThrow(/HTTPS/);
});

test('an address that is not an https origin is refused', async () => {
  const { code, stderr } = await evertill([
    'dev',
    '--data',
    join(folder, 'unused'),
    '--tunnel',
    'http://demo.tunnel.example',
  ]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('Write an https address')]);
});
