import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import getRawBody from 'raw-body';
import { messageOf, UserError } from '../errors.ts';
import { MAX_BODY_BYTES } from '../http/body.ts';

export interface Webhook {
  headers: IncomingHttpHeaders;
  /** As sent, so that the signature can be checked again from the log. */
  body: string;
}

export interface Inbox {
  url: string;
  webhooks: Webhook[];
  close(): void;
}

/** Takes the shop's webhooks on loopback, in OpenAI's place. */
export async function openInbox(port: number): Promise<Inbox> {
  const webhooks: Webhook[] = [];
  const server = createServer((request, response) => {
    getRawBody(request, { limit: MAX_BODY_BYTES, encoding: true }).then(
      (body) => {
        webhooks.push({ headers: request.headers, body });
        response.writeHead(200, { 'Content-Type': 'application/json' }).end('{"received":true}');
      },
      () => response.writeHead(400).end(),
    );
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new UserError(`Cannot take webhooks (${messageOf(error)}). Pass another --webhook-port.`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    webhooks,
    close: () => server.close().closeAllConnections(),
  };
}
