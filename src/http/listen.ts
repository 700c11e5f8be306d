import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type Koa from 'koa';
import { UserError } from '../errors.ts';

const DRAIN_MS = 15_000;

export interface Listener {
  url: string;
  /** Until this is called, every request gets a 503. */
  serve(app: Koa): void;
  /** Stops accepting, and lets requests in flight finish. */
  close(): Promise<void>;
}

/** Binds before the app exists, because an app often needs to know its own URL. */
export async function listen(port: number, host = '127.0.0.1'): Promise<Listener> {
  let handle: ReturnType<Koa['callback']> | undefined;
  const server = createServer({ keepAliveTimeout: 65_000 }, (request, response) => {
    if (handle) void handle(request, response);
    else response.writeHead(503, { 'Retry-After': '1' }).end();
  });
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    throw new UserError(
      `Port ${port} is in use. Stop what holds it, or pass another --port (0 picks free ones).`,
    );
  }
  return {
    url: `http://${host}:${(server.address() as AddressInfo).port}`,
    serve: (app) => void (handle = app.callback()),
    close: () => drain(server),
  };
}

async function drain(server: Server): Promise<void> {
  const closed = once(server.close(), 'close');
  const sweep = setInterval(() => server.closeIdleConnections(), 50);
  const giveUp = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await closed;
  clearInterval(sweep);
  clearTimeout(giveUp);
}
