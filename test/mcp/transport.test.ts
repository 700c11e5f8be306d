import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { afterAll, expect, test } from '@jest/globals';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import Koa from 'koa';
import { jsonResult, mcpEndpoint } from '../../api/mcp/transport.ts';
import { JsonClient } from '../../src/client/http.ts';
import { HttpError } from '../../src/http/http-error.ts';
import type { Json } from '../support/shop.ts';

const inputSchema = { type: 'object' } as const;
const endpoint = mcpEndpoint({
  name: 'test',
  publicUrl: 'https://shop.example',
  admit(ctx) {
    if (ctx.get('Authorization') !== 'Bearer key') throw new HttpError(401, 'unauthorized', 'Who is it?');
    return 'caller';
  },
  tools: [
    { name: 'echo', inputSchema, call: async (args, caller) => jsonResult({ args, caller }) },
    {
      name: 'busy',
      inputSchema,
      call: () => Promise.reject(new HttpError(503, 'busy', 'Later.', { retryAfterSeconds: 2 })),
    },
    { name: 'broken', inputSchema, call: () => Promise.reject(new Error('a secret')) },
  ],
});
const server = new Koa().use(endpoint).listen(0, '127.0.0.1');
await once(server, 'listening');
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const http = new JsonClient(url, 'key');
const call = (name: string) => ({ jsonrpc: '2.0', id: 7, method: 'tools/call', params: { name } });

afterAll(() => {
  server.close();
  server.closeAllConnections();
});

test('the official client lists and calls tools', async () => {
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { Authorization: 'Bearer key' } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['echo', 'busy', 'broken']);
  const { structuredContent } = await client.callTool({ name: 'echo', arguments: { a: 1 } });
  expect(structuredContent).toEqual({ args: { a: 1 }, caller: 'caller' });
  await client.close();
});

test("a tool's error sets the HTTP status", async () => {
  const { status, headers, body } = await http.post<Json>('/', call('busy'));
  expect([status, headers['retry-after'], body.id, body.error.code]).toEqual([503, '2', 7, -32000]);
});

test('a defect gives nothing away', async () => {
  const { status, body } = await http.post<Json>('/', call('broken'));
  expect([status, body.error.code]).toEqual([500, -32603]);
  expect(JSON.stringify(body)).not.toContain('a secret');
});

test.each([
  ['an unknown tool', 'POST', call('other'), {}, 200, -32602],
  ['a caller that is not admitted', 'POST', call('echo'), { Authorization: undefined }, 401, -32000],
  ['a page on another origin', 'POST', call('echo'), { Origin: 'https://other.example' }, 403, -32000],
  ['a stream', 'GET', undefined, {}, 405, -32000],
  ['a batch', 'POST', [call('echo')], {}, 400, -32600],
  ['broken JSON', 'POST', '{', {}, 400, -32700],
  ['JSON that is no message', 'POST', 'null', {}, 400, -32700],
])('%s is refused', async (_name, method, message, headers, status, code) => {
  const reply = await http.send<Json>(method, '/', message, headers);
  expect([reply.status, reply.body.error.code]).toEqual([status, code]);
});
