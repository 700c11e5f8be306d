import { z } from 'zod';
import { listExchanges } from '../../src/traffic/exchange-store.ts';
import { type AdminRoute, page, pageOf, pageQuery, route, time, timeOf } from './route.ts';

const message = z.object({ headers: z.record(z.string(), z.string()), body: z.unknown().optional() });

export const exchangeShape = z.object({
  id: z.string(),
  at: time,
  checkout_session_id: z.string().optional(),
  agent_id: z.string(),
  method: z.string(),
  path: z.string(),
  status: z.int(),
  latency_ms: z.number(),
  request: message,
  response: message,
});

export const trafficRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/traffic',
    summary: "List agents' latest requests with the shop's answers, redacted, newest first.",
    scope: 'orders:read',
    input: pageQuery.extend({ checkout_session_id: z.string().optional() }),
    output: page(exchangeShape),
    async handle({ database, recorder }, { input: { checkout_session_id: checkoutId, cursor, limit } }) {
      await recorder.flush();
      const exchanges = await listExchanges(database.read, { checkoutId, after: cursor, limit });
      const views = exchanges.map(({ at, checkoutId, caller, latencyMs, ...exchange }) => ({
        ...exchange,
        at: timeOf(at),
        checkout_session_id: checkoutId,
        agent_id: caller,
        latency_ms: latencyMs,
      }));
      return pageOf(views, limit);
    },
  }),
];
