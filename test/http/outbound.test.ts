import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { type AddressInfo, createServer as createTcpServer, type Server, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterEach, describe, expect, test } from '@jest/globals';
import { Outbound, type Resolver } from '../../src/http/outbound.ts';
import { eventually } from '../support/processes.ts';

// Only this file's own loopback servers are ever called. Every other address goes to `objectionTo` or to the
// look-up function, and neither can open a socket, even in a broken guard.

const LIMITS = { timeoutMs: 20_000, maxBytes: 1000 };
const cleanUps: (() => unknown)[] = [];
afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

const resolvingTo =
  (...addresses: string[]): Resolver =>
  async () =>
    addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));

function guard(allowLoopback: boolean, resolve = resolvingTo('127.0.0.1')) {
  const outbound = new Outbound({ allowLoopback, resolve });
  cleanUps.push(() => outbound.close());
  return outbound;
}

async function listen(server: Server) {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => undefined)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => [server.close(), sockets.map((socket) => socket.destroy())]);
  const { port } = server.address() as AddressInfo;
  return { sockets, port, url: `http://127.0.0.1:${port}/` };
}
const serve = (handle: RequestListener) => listen(createServer(handle));

/** The addresses that a socket would be given for a name, or the error that it would get. */
const lookUp = (outbound: Outbound, protocol = 'https:') =>
  new Promise((resolve) =>
    outbound.guardedLookup(protocol)('agent.test', { all: true }, (error, found) =>
      resolve(error?.message ?? found),
    ),
  );
const urlOf = (address: string) => `https://${address.includes(':') ? `[${address}]` : address}/`;

describe('addresses', () => {
  const REFUSED = 'agent.test resolves to a special-use address';

  test.each(
    `0.0.0.0 10.0.0.1 100.64.0.1 169.254.0.1 172.16.0.1 172.31.255.255 192.0.0.1 192.0.2.1 192.88.99.1 192.168.0.1
     198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
     :: ::ffff:10.0.0.1 ::a00:1 ::7f00:1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 100::1 100:0:0:1::1 2001::1
     2001:db8::1 2002:a00:1::1 3fff::1 5f00::1 fc00::1 fd00::1 fe80::1 fec0::1 ff02::1`.split(/\s+/),
  )('%s is refused, in a URL and behind a name, even in development', async (address) => {
    const outbound = guard(true, resolvingTo(address));
    expect(outbound.objectionTo(urlOf(address))).toBe('The URL names a special-use address');
    expect(await lookUp(outbound)).toBe(REFUSED);
  });

  test.each(['172.32.0.1', '2a00::1'])('%s is permitted, over HTTPS alone', async (address) => {
    const outbound = guard(true, resolvingTo(address));
    expect(outbound.objectionTo(urlOf(address))).toBeUndefined();
    expect(outbound.objectionTo(urlOf(address).replace('https', 'http'))).toBe('The URL must use HTTPS');
    expect(await lookUp(outbound)).toMatchObject([{ address }]);
    expect(await lookUp(outbound, 'http:')).toBe(REFUSED);
  });

  test('one special-use address among public ones refuses the name', async () => {
    expect(await lookUp(guard(false, resolvingTo('172.32.0.1', '10.0.0.1')))).toBe(REFUSED);
  });

  test.each([
    'localhost',
    'LOCALHOST',
    '127.1',
    '2130706433',
    '0x7f.0.0.1',
    '0177.0.0.1',
    '[::1]',
    '[::ffff:127.0.0.1]',
  ])('%s is loopback, which only development permits', (host) => {
    expect(guard(false).objectionTo(`https://${host}/`)).toBe('The URL names a special-use address');
    expect(guard(true).objectionTo(`http://${host}/`)).toBeUndefined();
  });

  test.each([
    ['agent.test/profile', 'It is not a URL'],
    ['http://agent.test/', 'The URL must use HTTPS'],
    ['file:///profile.json', 'The URL must use HTTPS'],
    ['https://user:password@agent.test/', 'The URL must not hold credentials'],
  ])('%s: %s', (url, objection) => expect(guard(true).objectionTo(url)).toBe(objection));
});

describe('calls', () => {
  test('in production, loopback gets no connection, by address or by name', async () => {
    const { port, sockets } = await serve((_request, response) => response.end());
    for (const origin of ['http://127.0.0.1', 'https://127.0.0.1', 'https://agent.localhost']) {
      expect(await guard(false).get(`${origin}:${port}/`, LIMITS)).toMatchObject({ kind: 'forbidden' });
    }
    expect(sockets).toEqual([]);
  });

  test('a name is resolved once, so the address checked is the address used', async () => {
    const { port } = await serve((_request, response) => response.end('{}'));
    const asked: string[] = [];
    const outbound = guard(true, (host) => (asked.push(host), resolvingTo('127.0.0.1')(host)));
    const reply = await outbound.get(`http://localhost:${port}/`, LIMITS);
    expect(reply).toMatchObject({ kind: 'answered', status: 200, body: Buffer.from('{}') });
    expect(asked).toEqual(['localhost']);
  });

  test('a post carries its headers and body, and its answer is not read', async () => {
    let received;
    const { url } = await serve(async (request, response) => {
      received = [request.headers.signature, await text(request)];
      response.writeHead(202).end('x'.repeat(1_000_000));
    });
    const reply = await guard(true).post(url, { headers: { signature: 's' }, body: 'é', timeoutMs: 20_000 });
    expect(reply).toMatchObject({ kind: 'answered', status: 202, body: Buffer.alloc(0) });
    expect(received).toEqual(['s', 'é']);
  });

  test('a redirect is not followed', async () => {
    const target = await serve((_request, response) => response.end());
    const { url } = await serve((_request, response) =>
      response.writeHead(307, { location: target.url }).end(),
    );
    expect(await guard(true).get(url, LIMITS)).toMatchObject({ kind: 'answered', status: 307 });
    expect(target.sockets).toEqual([]);
  });

  test.each([
    [1000, 'answered'],
    [1001, 'too_large'],
  ])('an answer of %d bytes is %s', async (bytes, kind) => {
    const { url } = await serve((_request, response) => response.end('x'.repeat(bytes)));
    expect(await guard(true).get(url, LIMITS)).toMatchObject({ kind });
  });

  test('an oversized answer that never ends is dropped without waiting for the time limit', async () => {
    const { url, sockets } = await serve((_request, response) => response.write('x'.repeat(2000)));
    expect(await guard(true).get(url, { ...LIMITS, timeoutMs: 3_600_000 })).toMatchObject({
      kind: 'too_large',
    });
    await eventually(() => sockets[0]?.destroyed);
  });

  test('a name that does not resolve is unreachable', async () => {
    const { port } = await serve((_request, response) => response.end());
    const outbound = guard(true, () => Promise.reject(new Error('No such host')));
    expect(await outbound.get(`http://localhost:${port}/`, LIMITS)).toEqual({
      kind: 'unreachable',
      reason: 'No such host',
    });
  });
});

describe('the time limit covers', () => {
  const expectTimeOut = async (outbound: Outbound, url: string) =>
    expect(await outbound.get(url, { ...LIMITS, timeoutMs: 100 })).toEqual({
      kind: 'unreachable',
      reason: 'No answer within 100 ms',
    });

  test('the look-up', async () => {
    const { port } = await serve((_request, response) => response.end());
    await expectTimeOut(
      guard(true, () => new Promise(() => undefined)),
      `http://localhost:${port}/`,
    );
  });

  test('a request that connects too late, which is never sent', async () => {
    let requests = 0;
    const { port } = await serve((_request, response) => response.end(String(++requests)));
    let answerLookUp;
    const outbound = guard(true, () => new Promise((resolve) => (answerLookUp = resolve)));
    await expectTimeOut(outbound, `http://localhost:${port}/`);
    answerLookUp([{ address: '127.0.0.1', family: 4 }]);
    for (const count of ['1', '2'])
      expect(await outbound.get(`http://127.0.0.1:${port}/`, LIMITS)).toMatchObject({
        body: Buffer.from(count),
      });
  });

  test('the TLS handshake', async () => {
    const { port } = await listen(createTcpServer());
    await expectTimeOut(guard(true), `https://127.0.0.1:${port}/`);
  });

  test('the headers', async () => expectTimeOut(guard(true), (await serve(() => undefined)).url));

  test('the body', async () =>
    expectTimeOut(guard(true), (await serve((_request, response) => response.write('x'))).url));
});
