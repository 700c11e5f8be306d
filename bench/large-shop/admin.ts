import { randomUUID } from 'node:crypto';
import { adminRoutes } from '../../api/admin/router.ts';
import { SAMPLE_BUYER, SANDBOX_CARDS } from '../../src/client/acp-buyer.ts';
import { generatedId } from '../import.ts';
import { customerOf, emailOfBuyer } from './history.ts';
import type { LargeShop } from './large-shop.ts';
import { ok, type Timed, type Timings } from './timings.ts';

/** Rules that have been stored before would make no new version. */
export const newPolicy = () =>
  `{ rules: [{ when: { fraud: { atLeast: ${0.5 + Math.random() / 4} } }, action: BLOCK }], otherwise: ALLOW }`;

/** The admin routes that no row has timed, so that one which is added cannot be left out unseen. */
export function untimedRoutes({ rows }: Timings) {
  return adminRoutes
    .map(({ method, path }) => `${method.toUpperCase()} ${path}`)
    .filter((route) => !rows.keys().some((name) => name.split('?')[0] === route));
}

export async function timeAdmin(large: LargeShop, timings: Timings) {
  const { shop, orderId, checkoutId, idleAgentId } = large;
  const call = (route: string, id = '', body: object = {}, timed: Timed = timings.timed) => {
    const [method, path] = route.replace(':id', id).split(' ');
    const key = { 'Idempotency-Key': randomUUID() };
    return timed(route, () => ok(shop.admin.send(method, path, method === 'GET' ? undefined : body, key)));
  };
  const repeat = (route: string, id?: string, body?: object) => timings.rounds(() => call(route, id, body));

  // A bare list, then the filters that match nothing, which must read the most.
  const needQuery = ['/buyer/products', '/order_export'];
  for (const { method, path } of adminRoutes)
    if (method === 'get' && !path.includes(':id') && !needQuery.includes(path)) await repeat(`GET ${path}`);
  for (const query of ['status=canceled', `agent_id=${idleAgentId}`, 'protocol=ucp&status=delivered'])
    await repeat(`GET /orders?${query.replace(idleAgentId, ':id')}`, idleAgentId);
  for (const route of [
    'risk/decisions?decision=BLOCK',
    'risk/events?type=vip_risk',
    'audit_log?target=nothing',
  ])
    await repeat(`GET /${route}`);

  await repeat('GET /order_export?from=:id', new Date(Date.now() - 3_600_000).toISOString());

  const [decision] = (await call('GET /risk/decisions')).data;
  const reads = {
    'products/:id': generatedId(0),
    'products/:id/competitor_prices': generatedId(0),
    'agents/:id': idleAgentId,
    'checkouts/:id': checkoutId,
    'checkouts/:id/timeline': checkoutId,
    'checkouts/:id/history': checkoutId,
    'orders/:id': orderId,
    'loyalty/:id': customerOf(0),
    'risk/decisions/:id': decision.id,
    'risk/incidents/:id': checkoutId,
    'risk/policies/:id': 'checkout',
  };
  for (const [route, id] of Object.entries(reads)) await repeat(`GET /${route}`, id);

  await timings.rounds(async () => {
    const [kept, canceled] = [await shop.buy(generatedId(1)), await shop.buy(generatedId(1))];
    await shop.paymentsBecome(kept.checkout_session_id, 'captured');
    for (const step of ['ship', 'out_for_delivery', 'deliver'])
      await call(`POST /orders/:id/${step}`, kept.id);
    await call('POST /orders/:id/refund', kept.id, { amount: 100 });
    await call('POST /orders/:id/cancel', canceled.id);
    for (const verdict of ['approve', 'reject']) {
      const session = await shop.open(generatedId(1));
      // A buyer who has spent much would be challenged instead.
      const buyer = { ...SAMPLE_BUYER, email: `${randomUUID()}@example.com` };
      await shop.buyer.complete(session.id, await shop.buyer.tokenize(session, SANDBOX_CARDS.doubtful), {
        buyer,
      });
      const [held] = (await ok(shop.admin.get('/risk/decisions?decision=HOLD'))).data;
      await call('GET /risk/decisions/:id/what_if?without=provider_risk', held.id);
      await call(`POST /orders/:id/${verdict}`, (await shop.ordersOf(session.id))[0].id);
    }
  }, 3000);

  await timings.rounds(async () => {
    await call('PUT /products/:id', 'mug', { title: 'Mug', price: 1400, stock: 100 });
    await call('PUT /products/:id/competitor_prices', 'mug', {
      prices: [{ competitor: 'Other', price: 1300 }],
    });
    const items = Array.from({ length: 100 }, (_, line) => ({ id: generatedId(line), adjust: 1 }));
    await call('POST /inventory', '', { items });
    const agent = await call('POST /agents', '', { name: 'Agent' });
    await call('PATCH /agents/:id', agent.id, { name: 'Renamed' });
    for (const step of ['rotate_key', 'rotate_webhook_secret'])
      await call(`POST /agents/:id/${step}`, agent.id);
    const operator = await call('POST /operators', '', { name: 'Warehouse', scopes: ['orders:read'] });
    for (const step of ['rotate_key', 'revoke']) await call(`POST /operators/:id/${step}`, operator.id);
    const switches = { 'pauses/shop': '', 'pauses/agents/:id': agent.id, 'pauses/products/:id': 'mug' };
    for (const [route, id] of Object.entries({ ...switches, 'risk/kill_switch': '' })) {
      await call(`PUT /${route}`, id, { reason: 'A benchmark' });
      await call(`DELETE /${route}`, id);
    }
    await call('PUT /recovery/consent', '', { email: emailOfBuyer(0), consents: true });
    const run = await call('POST /runs', '', {
      agent: 'promotion',
      objective: 'Decide',
      input: { productId: 'mug' },
    });
    await call('GET /runs/:id', run.id);
  }, 3000);

  await timings.rounds(async () => {
    const report = { key: randomUUID(), type: 'fraud_detected', email: `${randomUUID()}@example.com` };
    const event = await call('POST /risk/events', '', report);
    await call('GET /risk/events/:id', event.id);
    await call('POST /risk/events/:id/retract', event.id);
    await call('POST /risk/evaluate', '', { policy: 'checkout', fraud: 0.7, ltv: 50, revenue: 20 });
    await call('POST /risk/decisions/:id/explain', decision.id);
    for (const ending of ['roll_back', 'promote']) {
      const { version } = await call('POST /risk/policies/:id/versions', 'recovery', { source: newPolicy() });
      await call('PUT /risk/policies/:id/candidate', 'recovery', { version });
      await call(`POST /risk/policies/:id/${ending}`, 'recovery');
    }
  });
  await call('POST /signing-keys/rotate');
}
