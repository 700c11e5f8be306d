import { lookup } from 'node:dns/promises';
import type { IncomingHttpHeaders } from 'node:http';
import type { LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import getRawBody, { type RawBodyError } from 'raw-body';
import { Agent, type Dispatcher, request } from 'undici';
import { messageOf } from '../errors.ts';

export type Resolver = (host: string) => Promise<{ address: string; family: number }[]>;

export interface OutboundOptions {
  /** For development: permits loopback addresses, and plain HTTP to them alone. */
  allowLoopback: boolean;
  resolve?: Resolver;
}

export type Reply =
  | { kind: 'answered'; status: number; headers: IncomingHttpHeaders; body: Buffer }
  | { kind: 'forbidden' | 'unreachable' | 'too_large'; reason: string };

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

class ForbiddenAddress extends Error {}

/** HTTP to URLs that others chose: HTTPS only, never redirected, capped in time and size, and never to a private address. */
export class Outbound {
  private readonly agents: Record<'http:' | 'https:', Agent>;

  constructor(private readonly options: OutboundOptions) {
    const agentFor = (protocol: string): Agent =>
      new Agent({ connect: { lookup: this.guardedLookup(protocol) } });
    this.agents = { 'http:': agentFor('http:'), 'https:': agentFor('https:') };
  }

  /** Why a URL may not be called, as far as that shows without resolving its host. */
  objectionTo(text: string): string | undefined {
    const url = URL.parse(text);
    if (!url) return 'It is not a URL';
    if (url.username || url.password) return 'The URL must not hold credentials';
    const host = url.hostname === 'localhost' ? '127.0.0.1' : url.hostname.replace(/^\[|\]$/g, '');
    const isLiteral = ipaddr.isValid(host);
    const isLocalHttp = url.protocol === 'http:' && isLiteral && this.permits('http:', host);
    if (url.protocol !== 'https:' && !isLocalHttp) return 'The URL must use HTTPS';
    return isLiteral && !this.permits(url.protocol, host) ? 'The URL names a special-use address' : undefined;
  }

  get(url: string, limits: { timeoutMs: number; maxBytes: number }): Promise<Reply> {
    return this.call(url, { method: 'GET', headers: { accept: 'application/json' } }, limits);
  }

  /** The answer's body is discarded. */
  post(
    url: string,
    message: { headers: Record<string, string>; body: string; timeoutMs: number },
  ): Promise<Reply> {
    return this.call(url, { method: 'POST', headers: message.headers, body: message.body }, message);
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.agents).map((agent) => agent.destroy()));
  }

  /** Any method. The answer's body is read only when `maxBytes` is given. */
  async call(
    url: string,
    message: Pick<Dispatcher.RequestOptions, 'method' | 'headers' | 'body'>,
    { timeoutMs, maxBytes }: { timeoutMs: number; maxBytes?: number },
  ): Promise<Reply> {
    const objection = this.objectionTo(url);
    if (objection) return { kind: 'forbidden', reason: objection };
    const dispatcher = this.agents[new URL(url).protocol as 'http:' | 'https:'];
    const deadline = new AbortController();
    const { signal } = deadline;
    const timer = setTimeout(() => deadline.abort(new Error(`No answer within ${timeoutMs} ms`)), timeoutMs);
    // The limit must hold during the look-up and the handshake too, whatever undici does with the signal then.
    const timedOut = new Promise<never>(
      (_resolve, reject) => (signal.onabort = () => reject(signal.reason as Error)),
    );
    try {
      const answer = request(url, { ...message, dispatcher, signal });
      const { statusCode, headers, body } = await Promise.race([answer, timedOut]);
      body.on('error', () => undefined);
      if (maxBytes === undefined) await body.dump().catch(() => undefined);
      const bytes = maxBytes === undefined ? Buffer.alloc(0) : await getRawBody(body, { limit: maxBytes });
      return { kind: 'answered', status: statusCode, headers, body: bytes };
    } catch (error) {
      // Drops the connection of an answer that is still coming.
      deadline.abort();
      if (error instanceof ForbiddenAddress) return { kind: 'forbidden', reason: error.message };
      if ((error as RawBodyError).type === 'entity.too.large') {
        return { kind: 'too_large', reason: `The answer is over ${maxBytes} bytes` };
      }
      return {
        kind: 'unreachable',
        reason: messageOf(error) || String((error as NodeJS.ErrnoException).code),
      };
    } finally {
      clearTimeout(timer);
    }
  }

  /** Checks the very addresses that the socket will use, so a name cannot resolve one way for the check and another after. */
  guardedLookup(protocol: string): LookupFunction {
    const { resolve = (host) => lookup(host, { all: true }) } = this.options;
    return (host, { all }, done) => {
      resolve(host).then(
        (found) => {
          const [first] = found;
          if (!first || !found.every(({ address }) => this.permits(protocol, address))) {
            done(new ForbiddenAddress(`${host} resolves to a special-use address`), []);
          } else if (all) done(null, found);
          else done(null, first.address, first.family);
        },
        (error: NodeJS.ErrnoException) => done(error, []),
      );
    };
  }

  private permits(protocol: string, address: string): boolean {
    const parsed = ipaddr.process(address);
    const range = parsed.range();
    if (range === 'loopback') return this.options.allowLoopback;
    // ipaddr.js calls unassigned IPv6 space unicast too, and some of that embeds an IPv4 address.
    const isAssigned = parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6);
    return range === 'unicast' && isAssigned && protocol === 'https:';
  }
}
