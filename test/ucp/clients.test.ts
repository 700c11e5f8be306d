import { randomUUID } from 'node:crypto';
import { Role } from '@a2a-js/sdk';
import { ClientFactory, JsonRpcTransportFactory } from '@a2a-js/sdk/client';
import { LegacyJsonRpcTransport } from '@a2a-js/sdk/compat/v0_3/client';
import { describe, expect, test } from '@jest/globals';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { Json } from '../support/shop.ts';
import { SHIPPING, type UcpA2aBuyer, type UcpBuyer } from '../support/ucp-buyers.ts';
import { AUGUST, codeIn, FIRST, useUcpShop, VERSIONS } from './fixture.ts';

const ucp = useUcpShop();

async function endpointOf(version: string, transport: string): Promise<string> {
  const profile: Json = await (await fetch(`${ucp.shop.info.url}/.well-known/ucp/${version}`)).json();
  const service = profile.ucp.services['dev.ucp.shopping'];
  return (service[transport] ?? service.find((each: Json) => each.transport === transport)).endpoint;
}

async function paymentFor(buyer: UcpBuyer, id: string) {
  return buyer.paymentOf({ type: 'token', token: await buyer.tokenize(await buyer.get(id)) });
}

test.each(VERSIONS)('the official MCP client buys in %s', async (version) => {
  const buyer = await ucp.buyer(version);
  const { agentKey, profileUrl: profile } = buyer.keys;
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  const requestInit = { headers: { Authorization: `Bearer ${agentKey}` } };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(await endpointOf(version, 'mcp')), { requestInit }),
  );
  const call = async (name: string, args: object): Promise<Json> => {
    const key = randomUUID();
    const params =
      version === FIRST
        ? { _meta: { ucp: { profile } }, arguments: { ...args, idempotency_key: key } }
        : { arguments: { ...args, meta: { 'ucp-agent': { profile }, 'idempotency-key': key } } };
    return (await client.callTool({ name, ...params })).structuredContent;
  };

  const { tools } = await client.listTools();
  expect(tools[0].inputSchema.properties?.checkout).toHaveProperty(
    'properties.line_items.items.properties.quantity',
  );
  const { id } = await call('create_checkout', {
    checkout: buyer.checkoutOf('mug', { fulfillment: SHIPPING }),
  });
  expect((await call('complete_checkout', { id, checkout: await paymentFor(buyer, id) })).status).toBe(
    'completed',
  );
  await ucp.shop.paymentsBecome(id, 'captured');
  await client.close();
});

test('over MCP, paying needs an idempotency key', async () => {
  const buyer = await ucp.buyer(AUGUST, 'mcp');
  const { id } = await buyer.open('mug', { fulfillment: SHIPPING });
  const { body } = await buyer.send('complete_checkout', { id, body: await paymentFor(buyer, id) });
  expect(body.error).toMatchObject({ code: -32602, data: { code: 'missing' } });
});

describe.each(['1.0', '0.3'])('the official A2A client, speaking %s,', (a2a) => {
  test.each(VERSIONS)('buys in %s', async (version) => {
    const buyer = await ucp.buyer(version);
    const cardUrl = await endpointOf(version, 'a2a');
    const card: Json = await (await fetch(cardUrl)).json();
    const client =
      a2a === '1.0'
        ? await new ClientFactory({ transports: [new JsonRpcTransportFactory()] }).createFromUrl(cardUrl, '')
        : new LegacyJsonRpcTransport({ endpoint: card.url });
    const serviceParameters = {
      Authorization: `Bearer ${buyer.keys.agentKey}`,
      'UCP-Agent': `profile="${buyer.keys.profileUrl}"`,
      'A2A-Extensions': card.capabilities.extensions[0].uri,
    };
    let contextId = '';
    const say = async (value: object) => {
      const parts = [{ content: { $case: 'data', value } }];
      const message = {
        messageId: randomUUID(),
        contextId,
        role: Role.ROLE_USER,
        parts,
        extensions: [],
        referenceTaskIds: [],
      };
      const reply: Json = await client.sendMessage({ message } as Json, { serviceParameters });
      contextId = reply.contextId;
      return reply.parts[0].content.value['a2a.ucp.checkout'];
    };

    const { id } = await say({ action: 'add_to_checkout', product_id: 'mug', quantity: 1 });
    await say({
      action: 'a2a.ucp.checkout.update',
      checkout: buyer.checkoutOf('mug', { fulfillment: SHIPPING }),
    });
    const [[name, payment]] = Object.entries(await paymentFor(buyer, id));
    expect(await say({ action: 'complete_checkout', [`a2a.ucp.checkout.${name}`]: payment })).toMatchObject({
      id,
      status: 'completed',
    });
    await ucp.shop.paymentsBecome(id, 'captured');
  });
});

describe('an A2A conversation', () => {
  const add = (product_id: string) => [{ type: 'data', data: { action: 'add_to_checkout', product_id } }];
  const linesOf = ({ payload }: Json) =>
    payload.line_items.map((line: Json) => [line.item.id, line.quantity]);

  test.each(['the shop', 'the agent'])(
    'named by %s adds once a message, and outlives its checkout',
    async (namer) => {
      const buyer = (await ucp.buyer(AUGUST, 'a2a')) as UcpA2aBuyer;
      const opening = {
        messageId: randomUUID(),
        contextId: namer === 'the agent' ? randomUUID() : undefined,
      };
      const first = await buyer.say(add('mug'), opening);
      const { contextId } = first.body.result;
      expect((await buyer.say(add('mug'), opening)).body).toEqual(first.body);

      const adding = { messageId: randomUUID(), contextId };
      await buyer.say(add('mug'), adding);
      await buyer.say(add('mug'), adding);
      expect(linesOf(await buyer.say(add('tote'), { contextId }))).toEqual([
        ['mug', 2],
        ['tote', 1],
      ]);

      await buyer.cancel(first.payload);
      expect(linesOf(await buyer.say(add('socks'), { contextId }))).toEqual([['socks', 1]]);
      const get = [{ kind: 'data', data: { action: 'a2a.ucp.checkout.get' } }];
      expect(linesOf(await buyer.say(get, { contextId }))).toEqual([['socks', 1]]);
      const stranger = (await ucp.buyer(AUGUST, 'a2a')) as UcpA2aBuyer;
      expect(codeIn((await stranger.say(get, { contextId })).payload)).toBe('not_found');
    },
  );

  test('is told what it can ask for, and has no tasks or streams', async () => {
    const buyer = (await ucp.buyer(AUGUST, 'a2a')) as UcpA2aBuyer;
    const { body } = await buyer.say([{ kind: 'text', text: 'One mug, please' }]);
    expect(body.error).toMatchObject({ code: -32602, message: expect.stringContaining('add_to_checkout') });
    const codes = {
      'tasks/get': -32001,
      'message/stream': -32004,
      SendStreamingMessage: -32004,
      other: -32601,
    };
    for (const [method, code] of Object.entries(codes)) {
      const reply = await buyer.http.post<Json>('/a2a', {
        jsonrpc: '2.0',
        id: 1,
        method,
        params: { id: 'x' },
      });
      expect(reply.body.error.code).toBe(code);
    }
  });
});
