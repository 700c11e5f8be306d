import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

export const EVERY_CAPABILITY = [
  ...['checkout', 'fulfillment', 'discount', 'buyer_consent', 'order'],
  ...['cart', 'catalog.search', 'catalog.lookup'],
];

export interface ProfileOptions {
  /** Names under dev.ucp.shopping. */
  capabilities?: string[];
  webhookUrl?: string;
  keys?: object[];
}

/** An agent's profile in one version's shape. */
export function agentProfile(version: string, options: ProfileOptions = {}) {
  const { capabilities = EVERY_CAPABILITY, webhookUrl, keys } = options;
  const entries = capabilities.map((short) => ({
    name: `dev.ucp.shopping.${short}`,
    version,
    spec: `https://ucp.dev/${version}/specification/${short}`,
    schema: `https://ucp.dev/${version}/schemas/shopping/${short}.json`,
    config: short === 'order' && webhookUrl ? { webhook_url: webhookUrl } : undefined,
  }));
  const registry = Object.fromEntries(entries.map(({ name, ...entry }) => [name, [entry]]));
  return {
    ucp: {
      version,
      services: {},
      payment_handlers: {},
      capabilities: version === '2026-01-11' ? entries : registry,
    },
    [version === '2026-08-25' ? 'keys' : 'signing_keys']: keys,
  };
}

export type ProfileHost = Awaited<ReturnType<typeof startProfileHost>>;

/** Serves agents' profiles on loopback. A function among the documents answers its own requests. */
export async function startProfileHost() {
  const documents = new Map<string, object | string | RequestListener>();
  const fetches: string[] = [];
  const server = createServer((request, response) => {
    const url = origin + request.url;
    const document = documents.get(url);
    fetches.push(url);
    if (typeof document === 'function') return document(request, response);
    response.writeHead(document ? 200 : 404, { 'Content-Type': 'application/json' });
    response.end(typeof document === 'object' ? JSON.stringify(document) : document);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    /** Returns the document's URL, which is a new one unless it is given. */
    publish(document: object | string | RequestListener, url = `${origin}/${randomUUID()}`) {
      documents.set(url, document);
      return url;
    },
    fetchesOf: (url: string) => fetches.filter((each) => each === url).length,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
