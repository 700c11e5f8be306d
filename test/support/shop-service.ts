import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { JsonClient } from '../../src/client/http.ts';
import { SYSTEM_NAMES } from '../../src/systems/settings.ts';
import { ROOT, Server } from './processes.ts';
import type { Json } from './shop.ts';

export interface HookCall {
  system: string;
  headers: IncomingHttpHeaders;
  question: Json;
}

/** With `lost`, the service acts and its answer never comes. With the others it never hears of the call. */
export type Fault = 'lost' | 'hang' | { status?: number; body?: string };

/** The example's service as a process of its own, behind a proxy that records calls and can make them fail. */
export async function startShopService() {
  const secret = randomBytes(32).toString('hex');
  const script = `${ROOT}examples/own-systems/service.js`;
  const server = new Server(process.execPath, [script], { HOOK_SECRET: secret, PORT: '0' });
  const url = await server.ready(() => /http:\S+/.exec(server.output)?.[0]);
  const backOffice = new JsonClient(url, '');

  const proxy = createServer(async (request, response) => {
    try {
      const [body, path = ''] = [await text(request), request.url];
      const call = { system: path.split('/')[2], headers: request.headers, question: JSON.parse(body) };
      service.calls.push(call);
      const fault = await service.fault(call);
      if (fault === 'hang') return;
      if (typeof fault === 'object') return void response.writeHead(fault.status ?? 200).end(fault.body);
      const headers = ['evertill-signature', 'idempotency-key'].map((name) => [name, call.headers[name]]);
      const reply = await fetch(url + path, { method: 'POST', headers: Object.fromEntries(headers), body });
      const answer = await reply.text();
      if (fault !== 'lost') response.writeHead(reply.status).end(answer);
    } catch {
      response.destroy();
    }
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const { port } = proxy.address() as AddressInfo;

  const service = {
    url,
    /** For shop.yaml. */
    systems: Object.fromEntries(SYSTEM_NAMES.map((name) => [name, `http://127.0.0.1:${port}/hooks/${name}`])),
    env: { EVERTILL_HOOK_SECRETS: `${randomBytes(32).toString('hex')},${secret}` },
    calls: [] as HookCall[],
    fault: (() => undefined) as (call: HookCall) => Fault | undefined | Promise<Fault | undefined>,
    setProduct: (id: string, product: object) => backOffice.send('PUT', `/products/${id}`, product),
    stockOf: async (id: string): Promise<number> => (await backOffice.get<Json>('/products')).body[id].stock,
    orders: async () => (await backOffice.get<Json[]>('/orders')).body,
    async close() {
      proxy.close().closeAllConnections();
      await server.stop();
    },
  };
  return service;
}

export type ShopService = Awaited<ReturnType<typeof startShopService>>;
