import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Received {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  raw: string;
  body: ReturnType<typeof JSON.parse>;
  /** What the receiver answered. */
  status: number;
}

/** An agent's webhook endpoint on loopback. Set `answer` to make it fail or hang. */
export async function startReceiver() {
  const server = createServer(async (request, response) => {
    const raw = await text(request).catch(() => undefined);
    if (raw === undefined) return;
    const delivery = {
      method: request.method ?? '',
      path: request.url ?? '',
      headers: request.headers,
      raw,
      body: JSON.parse(raw),
      status: 0,
    };
    receiver.requests.push(delivery);
    delivery.status = await receiver.answer(delivery);
    response
      .writeHead(delivery.status, { 'Content-Type': 'application/json' })
      .end(JSON.stringify(receiver.reply(delivery)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/webhooks`,
    requests: [] as Received[],
    answer: (() => 200) as (delivery: Received) => number | Promise<number>,
    reply: (() => ({ received: true })) as (delivery: Received) => object,
    /** The deliveries that mention an id and were answered 200, in order. */
    accepted: (id: string) =>
      receiver.requests.filter(({ raw, status }) => status === 200 && raw.includes(id)),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return receiver;
}
