import { once } from 'node:events';
import { createServer, request } from 'node:http';

/** A load balancer: each request goes to the next port in service, and none is sent twice. */
export async function startBalancer(port: number, portsInService: () => number[]) {
  let turn = 0;
  const server = createServer({ keepAliveTimeout: 65_000 }, (incoming, answer) => {
    const ports = portsInService();
    if (ports.length === 0) return void answer.destroy();
    const { method, url: path, headers } = incoming;
    const target = { host: '127.0.0.1', port: ports[turn++ % ports.length], method, path, headers };
    const forwarded = request(target, (reply) => {
      reply
        .on('error', () => answer.destroy())
        .pipe(answer.writeHead(Number(reply.statusCode), reply.headers));
    });
    answer.on('close', () => answer.writableFinished || forwarded.destroy());
    incoming.pipe(forwarded.on('error', () => answer.destroy()));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { close: () => server.close().closeAllConnections() };
}
