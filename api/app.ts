import Koa from 'koa';
import { Carts } from '../src/carts/carts.ts';
import { HttpError } from '../src/http/http-error.ts';
import { Rates } from '../src/limits/rates.ts';
import { isMeasuring } from '../src/telemetry/metrics.ts';
import { isTracing } from '../src/telemetry/spans.ts';
import { acpRouter } from './acp/routes.ts';
import { adminRouter } from './admin/router.ts';
import { Checkouts } from './checkouts.ts';
import { codecRouter } from './codec-server.ts';
import type { Api, ApiOptions } from './context.ts';
import { flatError, writingErrors } from './errors.ts';
import { healthRouter } from './health.ts';
import { shoppingRouter } from './mcp/shopping.ts';
import { pagesRouter } from './pages/router.ts';
import { acpMcpRouter } from './mcp/acp.ts';
import { payPalEventsRouter } from './paypal-events.ts';
import { providerEventsRouter } from './provider-events.ts';
import { recommendationsRouter } from './recommendations.ts';
import { loggingRequests } from './request-log.ts';
import { observingRequests } from './request-telemetry.ts';
import { Settlements } from './settlements.ts';
import { ucpRouter } from './ucp/routes.ts';

export function createApp(options: ApiOptions): Koa {
  const api: Api = {
    ...options,
    carts: new Carts(options),
    checkouts: new Checkouts(options, options.client),
    rates: new Rates(options.shop.limits),
    settlements: new Settlements(options, options.client),
  };
  const routers = [
    acpRouter(api),
    acpMcpRouter(api),
    ucpRouter(api),
    shoppingRouter(api),
    adminRouter(api),
    pagesRouter(api),
    providerEventsRouter(api),
    payPalEventsRouter(api),
    recommendationsRouter(api),
    codecRouter(api),
    healthRouter(api),
  ];

  const app = new Koa();
  app.on('error', (err: unknown) => api.log.warn({ err }, 'connection failed'));
  if (isTracing() || isMeasuring()) app.use(observingRequests());
  app.use(loggingRequests(api.log));
  app.use(writingErrors(flatError));
  for (const router of routers) app.use(router.routes());
  app.use((ctx) => {
    throw new HttpError(404, 'not_found', `There is no ${ctx.method} route at this path.`);
  });
  return app;
}
