import Router from '@koa/router';
import { readJson, validate } from '../../src/http/body.ts';
import { authenticateOperator } from '../authentication.ts';
import type { Api } from '../context.ts';
import { idempotencyKeyIn } from '../idempotency-key.ts';
import { agentRoutes } from './agents.ts';
import { attentionRoutes } from './attention.ts';
import { orderRoutes } from './orders.ts';
import { productRoutes } from './products.ts';
import type { AdminRoute } from './route.ts';

export const adminRoutes: AdminRoute[] = [
  ...productRoutes,
  ...agentRoutes,
  ...orderRoutes,
  ...attentionRoutes,
];

export function adminRouter(api: Api): Router {
  const router = new Router({ prefix: '/admin' });
  for (const route of adminRoutes) {
    router[route.method](route.path, async (ctx) => {
      authenticateOperator(api, ctx);
      const input = validate(route.input, route.method === 'get' ? ctx.query : await readJson(ctx));
      ctx.body = await route.handle(api, {
        id: ctx.params.id ?? '',
        input,
        idempotencyKey: idempotencyKeyIn(ctx),
      });
      ctx.status = route.status ?? 200;
    });
  }
  return router;
}
