import Router from '@koa/router';
import { pingTemporal } from '../src/temporal/client.ts';
import type { Api } from './context.ts';

export function healthRouter({ database, client }: Pick<Api, 'database' | 'client'>): Router {
  const router = new Router();
  router.get('/healthz', (ctx) => {
    ctx.body = { status: 'alive' };
  });
  router.get('/readyz', async (ctx) => {
    const [store, temporal] = await Promise.allSettled([
      database.read`SELECT 1 FROM settings`,
      pingTemporal(client),
    ]);
    const checks = { database: store.status === 'fulfilled', temporal: temporal.status === 'fulfilled' };
    const isReady = checks.database && checks.temporal;
    ctx.status = isReady ? 200 : 503;
    ctx.body = { status: isReady ? 'ready' : 'not_ready', checks };
  });
  return router;
}
