import { randomUUID } from 'node:crypto';
import type { RequestListener } from 'node:http';
import { describe, expect, test } from '@jest/globals';
import { type Json, ONE_PROCESS, PROCESSES } from '../support/shop.ts';
import { agentProfile, UCP_BUYERS } from '../support/ucp-buyers.ts';
import {
  APRIL,
  AUGUST,
  codeIn,
  EVERY_BINDING,
  FIRST,
  isJanuary,
  JANUARY,
  useUcpShop,
  VERSIONS,
} from './fixture.ts';
import { newSigner, type Outgoing } from './signer.ts';

type Fixture = ReturnType<typeof useUcpShop>;

const MUG = { currency: 'USD', line_items: [{ item: { id: 'mug' }, quantity: 1 }] };
const secondsAgo = (seconds: number) => Math.floor(Date.now() / 1000) - seconds;

async function send({ url, ...request }: Outgoing) {
  const response = await fetch(url, request);
  const body: Json = await response.json();
  return { status: response.status, body, outcome: [response.status, codeIn(body)] };
}

const changed = (request: Outgoing, headers: Record<string, string>) => ({
  ...request,
  headers: { ...request.headers, ...headers },
});

/** An agent that has a profile with a key, and is not registered. */
function agentAt({ shop, host }: Fixture, version: string, signer = newSigner()) {
  const profileUrl = host.publish(agentProfile(version, { keys: [signer.jwk] }));
  const url = `${shop.info.url}/ucp/${version}/checkout-sessions`;
  const named = { 'ucp-agent': `profile="${profileUrl}"` };
  return {
    signer,
    profileUrl,
    sign: (request: Outgoing) => (isJanuary(version) ? signer.jws(request) : signer.rfc9421(request)),
    create: (key: string = randomUUID()): Outgoing => {
      const headers = {
        ...named,
        'content-type': 'application/json',
        ...(key && { 'idempotency-key': key }),
      };
      return { method: 'POST', url, headers, body: JSON.stringify(MUG) };
    },
    get: (id: string): Outgoing => ({ method: 'GET', url: `${url}/${id}`, headers: named }),
  };
}

describe('by default', () => {
  const ucp = useUcpShop({ ucp: { profileTimeout: '1s' } });

  async function registered(version: string, signer = newSigner()) {
    const agent = agentAt(ucp, version, signer);
    const { id, key } = await ucp.shop.addAgent({ profile_url: agent.profileUrl });
    return { ...agent, id, bearer: { authorization: `Bearer ${key}` } };
  }

  test('a stranger is refused before its profile is fetched', async () => {
    const agent = agentAt(ucp, APRIL);
    expect((await send(agent.create())).outcome).toEqual([401, 'signature_missing']);
    expect((await send(agent.sign(agent.create()))).outcome).toEqual([403, 'profile_not_trusted']);
    expect(ucp.host.fetchesOf(agent.profileUrl)).toBe(0);
  });

  test("a key is good for its own profile alone, and an unbound key for no other agent's", async () => {
    const [agent, other] = [await registered(APRIL), await registered(APRIL)];
    for (const bearer of [other.bearer, { 'x-api-key': ucp.shop.info.agentKey }]) {
      expect((await send(changed(agent.create(), bearer))).outcome).toEqual([403, 'profile_not_trusted']);
    }
    expect((await send(changed(agentAt(ucp, APRIL).create(), agent.bearer))).status).toBe(403);
  });

  test.each(VERSIONS)('key and signature name the same agent, until it is disabled (%s)', async (version) => {
    const agent = await registered(version);
    const { status, body } = await send(agent.sign(agent.create()));
    expect(status).toBe(201);
    expect((await send(changed(agent.get(body.id), agent.bearer))).status).toBe(200);
    expect((await send(agent.sign(agent.get(body.id)))).status).toBe(200);
    expect(ucp.host.fetchesOf(agent.profileUrl)).toBeLessThanOrEqual(PROCESSES);
    await ucp.shop.admin.send('PATCH', `/agents/${agent.id}`, { disabled: true });
    expect((await send(agent.sign(agent.create()))).status).toBe(403);
  });

  test.each(VERSIONS)('a signed request sent again creates nothing more (%s)', async (version) => {
    const agent = await registered(version);
    const request = agent.sign(agent.create());
    expect(await send(request)).toEqual(await send(request));
    expect((await send(changed(request, { 'idempotency-key': randomUUID() }))).outcome).toEqual([
      401,
      'signature_invalid',
    ]);
    expect((await send(agent.sign(agent.create('')))).outcome).toEqual([400, 'missing']);
  });

  test('a bad or stale RFC 9421 signature is refused', async () => {
    const agent = await registered(AUGUST, newSigner('Ed25519'));
    const signed = (options = {}) => agent.signer.rfc9421(agent.create(), options);
    expect((await send(signed({ parameters: `;created=${secondsAgo(5)}` }))).status).toBe(201);
    const forAnotherHost = agent.sign({
      ...agent.create(),
      url: 'https://other.example/ucp/2026-08-25/checkout-sessions',
    });
    const cases: [Outgoing, number, string][] = [
      [signed({ parameters: `;created=${secondsAgo(600)}` }), 401, 'signature_invalid'],
      [signed({ parameters: `;expires=${secondsAgo(600)}` }), 401, 'signature_invalid'],
      [signed({ without: 'content-digest' }), 401, 'signature_invalid'],
      [signed({ without: 'ucp-agent' }), 401, 'signature_invalid'],
      [{ ...forAnotherHost, url: agent.create().url }, 401, 'signature_invalid'],
      [changed(signed(), { signature: '???' }), 401, 'signature_invalid'],
      [changed(signed(), { signature: '' }), 401, 'signature_missing'],
      [{ ...signed(), body: '{}' }, 400, 'digest_mismatch'],
      [newSigner().rfc9421(agent.create()), 401, 'key_not_found'],
      [agent.signer.jws(agent.create()), 401, 'signature_missing'],
    ];
    for (const [request, ...outcome] of cases) expect((await send(request)).outcome).toEqual(outcome);
  });

  test('a bad or stale detached JWS is refused', async () => {
    const { signer, create } = await registered(JANUARY);
    const cases: [Outgoing, number, string][] = [
      [{ ...signer.jws(create()), body: '{}' }, 401, 'signature_invalid'],
      [signer.jws(create(), { iat: secondsAgo(600) }), 401, 'signature_invalid'],
      [signer.jws(create(), { alg: 'none' }), 400, 'algorithm_unsupported'],
      [changed(create(), { 'request-signature': 'test' }), 401, 'signature_missing'],
    ];
    for (const [request, ...outcome] of cases) expect((await send(request)).outcome).toEqual(outcome);
  });

  describe('a profile that cannot be used', () => {
    const redirect: RequestListener = (_request, response) =>
      response.writeHead(302, { Location: ucp.host.publish(agentProfile(APRIL)) }).end();
    const cases: [string, () => string, number, string][] = [
      ['is no URL', () => '...', 400, 'invalid_profile_url'],
      ['is not there', () => `${ucp.host.origin}/nothing`, 424, 'profile_unreachable'],
      ['redirects', () => ucp.host.publish(redirect), 424, 'profile_unreachable'],
      ['is slow', () => ucp.host.publish(() => undefined), 424, 'profile_unreachable'],
      ['is not JSON', () => ucp.host.publish('<html>'), 422, 'profile_malformed'],
      [
        'is oversized',
        () => ucp.host.publish({ ...agentProfile(APRIL), more: 'x'.repeat(300_000) }),
        422,
        'profile_malformed',
      ],
      [
        'has an unusable webhook',
        () => ucp.host.publish(agentProfile(APRIL, { webhookUrl: 'nowhere' })),
        422,
        'profile_malformed',
      ],
      ['has version 1.0 (U10)', () => ucp.host.publish(agentProfile('1.0')), 422, 'profile_malformed'],
      ['is from 2099 (U10)', () => ucp.host.publish(agentProfile('2099-01-01')), 422, 'version_unsupported'],
    ];

    test.each(cases)("gets each version's own error when it %s", async (_name, publish, status, code) => {
      const profileUrl = publish();
      for (const [version, by] of EVERY_BINDING) {
        const buyer = new UCP_BUYERS[by]({ ...ucp.shop.info, version, profileUrl });
        const reply = await buyer.send('create_checkout', { body: MUG });
        expect([reply.status, codeIn(reply.payload), 'status' in reply.payload]).toEqual([
          status,
          code,
          isJanuary(version),
        ]);
        if (by === 'mcp') expect(reply.body.error.code).toBe(-32001);
      }
    });

    test('is also one that is not named', async () => {
      const agent = await registered(FIRST);
      for (const header of ['', 'profile=unquoted', '"', 'other="x"']) {
        const request = changed(agent.create(), { ...agent.bearer, 'ucp-agent': header });
        expect((await send(request)).outcome).toEqual([400, 'invalid_profile_url']);
      }
    });
  });
});

describe('a shop open to whoever signs', () => {
  const ucp = useUcpShop({ ucp: { access: 'signed', version: JANUARY } }, ONE_PROCESS);

  test('keeps signers apart, and refuses the unsigned', async () => {
    const [agent, other] = [agentAt(ucp, APRIL), agentAt(ucp, APRIL)];
    const { id } = (await send(agent.sign(agent.create()))).body;
    const reads = [agent.sign(agent.get(id)), other.sign(other.get(id)), agent.get(id)];
    expect((await Promise.all(reads.map(send))).map(({ status }) => status)).toEqual([200, 404, 401]);
  });

  test("follows an agent's new key at once, but refetches only once a minute", async () => {
    const [agent, next] = [agentAt(ucp, APRIL), newSigner()];
    await send(agent.sign(agent.create()));
    ucp.host.publish(agentProfile(APRIL, { keys: [next.jwk] }), agent.profileUrl);
    expect((await send(next.rfc9421(agent.create()))).status).toBe(201);
    expect((await send(agent.sign(agent.create()))).outcome).toEqual([401, 'key_not_found']);
    expect(ucp.host.fetchesOf(agent.profileUrl)).toBe(2);
  });

  test('puts the configured version at the root', async () => {
    const { body } = await send({ method: 'GET', url: `${ucp.shop.info.url}/.well-known/ucp`, headers: {} });
    expect(body.ucp.version).toBe(JANUARY);
  });
});

describe('a shop open to anyone', () => {
  const ucp = useUcpShop({ ucp: { access: 'anyone' } });

  test('guards an anonymous checkout by its id, which a guessable key would give away', async () => {
    const [agent, other, key] = [agentAt(ucp, APRIL), agentAt(ucp, APRIL), randomUUID()];
    const { id } = (await send(agent.create(key))).body;
    expect((await send(other.get(id))).status).toBe(200);
    expect((await send(other.create(key))).body.id).not.toBe(id);
    expect((await send(agent.create('1'))).outcome).toEqual([400, 'invalid']);
  });

  test("lets nobody into a signer's checkout, a registered profile or an order without proof", async () => {
    const agent = agentAt(ucp, APRIL);
    const { id } = (await send(agent.sign(agent.create()))).body;
    expect((await send(agent.get(id))).status).toBe(404);
    expect(
      (await send({ ...agent.get(id), url: `${ucp.shop.info.url}/ucp/${APRIL}/orders/any` })).status,
    ).toBe(401);
    await ucp.shop.addAgent({ profile_url: agent.profileUrl });
    expect((await send(agent.create())).status).toBe(401);
  });
});
