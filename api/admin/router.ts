import Router from '@koa/router';
import { readJson } from '../../src/http/body.ts';
import { identifyByKeyOrSession } from '../console/session.ts';
import type { Api } from '../context.ts';
import { EventStream } from '../event-stream.ts';
import { idempotencyKeyIn } from '../idempotency-key.ts';
import { agentRoutes } from './agents.ts';
import { attentionRoutes } from './attention.ts';
import { audited } from './auditing.ts';
import { buyerRoutes } from './buyer.ts';
import { importRoutes } from './imports.ts';
import { inventoryRoutes } from './inventory.ts';
import { loyaltyRoutes } from './loyalty.ts';
import { operatorRoutes } from './operators.ts';
import { orderExportRoutes } from './order-export.ts';
import { checkoutRoutes } from './checkouts.ts';
import { conversationRoutes } from './conversations.ts';
import { feedRoutes } from './feeds.ts';
import { orderRoutes } from './orders.ts';
import { overviewRoutes } from './overview.ts';
import { pauseRoutes } from './pauses.ts';
import { actionOf, perform } from './perform.ts';
import { personalDataRoutes } from './personal-data.ts';
import { productRoutes } from './products.ts';
import { promotionRoutes } from './promotions.ts';
import { recommendationRoutes } from './recommendations.ts';
import { recoveryRoutes } from './recovery.ts';
import { referenceRouter } from './reference/router.ts';
import { decisionRoutes } from './risk-decisions.ts';
import { riskEventRoutes } from './risk-events.ts';
import { policyRoutes } from './risk-policies.ts';
import { type AdminRoute, Download } from './route.ts';
import { runRoutes } from './runs.ts';
import { signingKeyRoutes } from './signing-keys.ts';
import { trafficRoutes } from './traffic.ts';

export const adminRoutes: AdminRoute[] = [
  ...productRoutes,
  ...promotionRoutes,
  ...recommendationRoutes,
  ...inventoryRoutes,
  ...importRoutes,
  ...pauseRoutes,
  ...agentRoutes,
  ...feedRoutes,
  ...operatorRoutes,
  ...checkoutRoutes,
  ...trafficRoutes,
  ...overviewRoutes,
  ...buyerRoutes,
  ...signingKeyRoutes,
  ...orderRoutes,
  ...orderExportRoutes,
  ...loyaltyRoutes,
  ...attentionRoutes,
  ...personalDataRoutes,
  ...runRoutes,
  ...conversationRoutes,
  ...decisionRoutes,
  ...riskEventRoutes,
  ...policyRoutes,
  ...recoveryRoutes,
];

/** Anyone can send an unknown key, so such writes may take only so much of the disk. The request log has them all. */
const STRANGER_AUDITED_EVERY_MS = 10_000;

export function adminRouter(api: Api): Router {
  let auditsStrangersFrom = 0;
  async function refuseStranger(route: AdminRoute, refusal: Error): Promise<never> {
    if (route.method === 'get' || Date.now() < auditsStrangersFrom) throw refusal;
    auditsStrangersFrom = Date.now() + STRANGER_AUDITED_EVERY_MS;
    return audited<never>(api, { operator: undefined, action: actionOf(route) }, () =>
      Promise.reject(refusal),
    );
  }

  const router = new Router({ prefix: '/admin' });
  for (const route of adminRoutes) {
    router[route.method](route.path, async (ctx) => {
      const answer = await perform(api, route, {
        operator: await identifyByKeyOrSession(api, ctx).catch((error: Error) =>
          refuseStranger(route, error),
        ),
        id: ctx.params.id ?? '',
        read: async () => ({
          input: route.method === 'get' || route.takesFile ? ctx.query : await readJson(ctx),
          upload: route.takesFile ? ctx.req : undefined,
          idempotencyKey: idempotencyKeyIn(ctx),
        }),
      });
      if (answer instanceof EventStream) return answer.sendTo(ctx);
      if (answer instanceof Download) ctx.attachment(answer.name);
      ctx.body = answer instanceof Download ? answer.content : answer;
      ctx.status = route.status ?? 200;
      ctx.set('Cache-Control', 'no-store');
    });
  }
  return router.use(referenceRouter(adminRoutes, api.shop.publicUrl).routes());
}
