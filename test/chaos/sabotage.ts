import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';

export const SAFEGUARDS = ['idempotency-key', 'void', 'hand-over-key'] as const;
export type Safeguard = (typeof SAFEGUARDS)[number];

/** Stands between Evertill and the PSP and takes one safeguard away, to show that the audit can fail. */
export async function startSaboteur(pspUrl: string, removed: Safeguard) {
  const server = createServer((incoming, answer) => {
    const { method, url = '' } = incoming;
    const headers = { ...incoming.headers };
    if (removed === 'idempotency-key' && headers['idempotency-key'])
      headers['idempotency-key'] = randomUUID();
    if (removed === 'void' && url.endsWith('/void')) {
      answer.writeHead(200, { 'Content-Type': 'application/json' });
      return void answer.end(JSON.stringify({ id: url.split('/').at(-2), status: 'voided', refunds: [] }));
    }
    const forwarded = request(pspUrl + url, { method, headers }, (reply) => {
      reply.pipe(answer.writeHead(reply.statusCode, reply.headers));
    });
    answer.on('close', () => forwarded.destroy());
    incoming.pipe(forwarded.on('error', () => answer.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
