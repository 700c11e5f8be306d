import type Router from '@koa/router';
import Koa from 'koa';
import { Conversations } from '../src/assistants/conversations.ts';
import { Carts } from '../src/carts/carts.ts';
import { HttpError } from '../src/http/http-error.ts';
import { Rates } from '../src/limits/rates.ts';
import { isMeasuring } from '../src/telemetry/metrics.ts';
import { isTracing } from '../src/telemetry/spans.ts';
import { acpRouter } from './acp/routes.ts';
import { adminRouter } from './admin/router.ts';
import { Checkouts } from './checkouts.ts';
import { codecRouter } from './codec-server.ts';
import { consoleRouter } from './console/router.ts';
import type { Api, ApiOptions } from './context.ts';
import { conversationsRouter } from './conversations/shopping.ts';
import { flatError, writingErrors } from './errors.ts';
import { healthRouter } from './health.ts';
import { shoppingEndpoint, shoppingRouter } from './mcp/shopping.ts';
import { merchantRouter } from './mcp/merchant.ts';
import { pagesRouter } from './pages/router.ts';
import { acpMcpRouter } from './mcp/acp.ts';
import { payPalEventsRouter } from './paypal-events.ts';
import { providerEventsRouter } from './provider-events.ts';
import { recommendationsRouter } from './recommendations.ts';
import { recordingTraffic } from './recording.ts';
import { loggingRequests } from './request-log.ts';
import { observingRequests } from './request-telemetry.ts';
import { Settlements } from './settlements.ts';
import { ucpRouter } from './ucp/routes.ts';
import { devHostRouter } from './widget/dev-host.ts';
import { widgetExtension } from './widget/extension.ts';
import { takingKeyFromUrl } from './widget/key-in-url.ts';

export function createApp(options: ApiOptions): Koa {
  const api: Api = {
    ...options,
    carts: new Carts(options),
    conversations: new Conversations(options),
    checkouts: new Checkouts(options, options.client),
    rates: new Rates(options.shop.limits),
    settlements: new Settlements(options, options.client),
  };
  const shopping = shoppingEndpoint(api, widgetExtension(api));
  const forBuyers = [shoppingRouter(shopping), pagesRouter(api)];
  const forOthers = (): Router[] => [
    acpRouter(api),
    acpMcpRouter(api),
    ucpRouter(api),
    ...(api.widgetHostAgent ? [devHostRouter(api, shopping, api.widgetHostAgent)] : []),
    merchantRouter(api),
    conversationsRouter(api),
    adminRouter(api),
    providerEventsRouter(api),
    payPalEventsRouter(api),
    recommendationsRouter(api),
    codecRouter(api),
    consoleRouter(api),
    healthRouter(api),
  ];
  const routers = api.isTunnel ? forBuyers : [...forBuyers, ...forOthers()];

  const app = new Koa();
  app.on('error', (err: unknown) => api.log.warn({ err }, 'connection failed'));
  app.use(takingKeyFromUrl(api.shop));
  if (isTracing() || isMeasuring()) app.use(observingRequests());
  app.use(loggingRequests(api.log));
  if (api.shop.console.keepExchanges > 0) app.use(recordingTraffic(api.recorder));
  app.use(writingErrors(flatError));
  for (const router of routers) app.use(router.routes());
  app.use((ctx) => {
    throw new HttpError(404, 'not_found', `There is no ${ctx.method} route at this path.`);
  });
  return app;
}
