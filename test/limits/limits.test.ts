import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { JsonClient } from '../../src/client/http.ts';
import { eventually } from '../support/processes.ts';
import { type Json, ONE_PROCESS } from '../support/shop.ts';
import { UcpRestBuyer } from '../support/ucp-buyers.ts';
import { agentProfile } from '../support/ucp-profiles.ts';
import { AUGUST, codeIn, FIRST, TRANSPORTS, useUcpShop } from '../ucp/fixture.ts';

const REQUESTS = 12;
const fixture = useUcpShop(
  {
    ucp: { access: 'anyone' },
    checkout: { answerWithin: '60s' },
    limits: {
      rate: { requests: REQUESTS, per: '1h' },
      openCheckouts: 2,
      callsInFlight: 2,
      agents: { anonymous: { rate: { requests: 1, per: '1h' } } },
    },
  },
  ONE_PROCESS,
);

/** A new agent for each protocol and transport, and a way for it to open a checkout. */
async function everyBinding(productId: string) {
  const { shop } = fixture;
  const payload = { items: [{ id: productId, quantity: 1 }] };
  const { buyer } = await shop.addAgent();
  const mcp = new JsonClient(shop.info.url, (await shop.addAgent()).key);
  const params = {
    name: 'create_checkout_session',
    arguments: { meta: { api_version: '2026-01-16' }, payload },
  };
  const bindings: Record<string, () => Promise<Json>> = {
    'acp rest': async () => {
      const reply = await buyer.create(payload);
      return { ...reply, payload: reply.body };
    },
    'acp mcp': async () => {
      const reply = await mcp.post<Json>('/mcp/acp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params });
      return { ...reply, payload: reply.body.error?.data };
    },
  };
  for (const version of [FIRST, AUGUST]) {
    for (const by of TRANSPORTS) {
      const agent = await fixture.buyer(version, by);
      bindings[`ucp ${version} ${by}`] = () =>
        agent.send('create_checkout', { body: agent.checkoutOf(productId), key: randomUUID() });
    }
  }
  return Object.entries(bindings);
}

function expectRefusal(name: string, reply: Json, status: number, code: string) {
  expect([name, reply.status, codeIn(reply.payload)]).toEqual([name, status, code]);
  expect(Number(reply.headers['retry-after'])).toBeGreaterThan(0);
}

test('every binding is told of too many open checkouts, and then of too many requests', async () => {
  for (const [name, open] of await everyBinding(await fixture.shop.addProduct())) {
    const replies = [];
    for (let sent = 0; sent <= REQUESTS; sent++) replies.push(await open());
    expect(replies.slice(0, 2).map(({ status }) => status < 300)).toEqual([true, true]);
    expectRefusal(name, replies[2], 429, 'too_many_open_checkouts');
    expectRefusal(name, replies.at(-1), 429, 'rate_limited');
  }
});

test('an agent at its limit still gets the answer to a retry, and room again once it closes a checkout', async () => {
  const { shop } = fixture;
  const { buyer } = await shop.addAgent();
  const order = { items: [{ id: await shop.addProduct(), quantity: 1 }] };
  const first = await buyer.create(order, 'first');
  await buyer.create(order);
  expect((await buyer.create(order, 'first')).body.id).toBe(first.body.id);

  await buyer.shop.post(`/checkout_sessions/${first.body.id}/cancel`, {});
  let reply = await buyer.create(order);
  if (reply.status === 429) {
    await new Promise((resolve) => setTimeout(resolve, 1000 * Number(reply.headers['retry-after'])));
    reply = await buyer.create(order);
  }
  expect(reply.status).toBe(201);
});

test('callers that prove nothing share one allowance', async () => {
  const statuses = [];
  for (const profileUrl of [1, 2].map(() => fixture.host.publish(agentProfile(AUGUST)))) {
    const { http } = new UcpRestBuyer({ ...fixture.shop.info, profileUrl });
    statuses.push(
      (await http.send('GET', '/checkout-sessions/none', undefined, { Authorization: undefined })).status,
    );
  }
  expect(statuses).toEqual([404, 429]);
});

test('a full process refuses new checkouts on every binding, and finishes those that have begun', async () => {
  const { shop } = fixture;
  const product = await shop.addProduct();
  const bindings = await everyBinding(product);
  const { buyer } = await shop.addAgent();
  const sessions = [await shop.open(product, 1, buyer), await shop.open(product, 1, buyer)];
  const tokens = await Promise.all(sessions.map((session) => buyer.tokenize(session)));

  await shop.setFaults({ error_rate: 1 });
  const paying = sessions.map(({ id }, index) => buyer.complete(id, tokens[index]));
  for (const { id } of sessions) {
    await eventually(async () => (await shop.admin.get<Json>(`/checkouts/${id}`)).body.status === 'paying');
  }
  for (const [name, open] of bindings) expectRefusal(name, await open(), 503, 'overloaded');

  await shop.setFaults();
  expect((await Promise.all(paying)).map(({ body }) => body.status)).toEqual(['completed', 'completed']);
  // A purchase is answered before its capture, and gives its room back after it.
  await eventually(async () => shop.open(product, 1, (await shop.addAgent()).buyer));
});
