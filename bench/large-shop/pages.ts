import { emailOfBuyer } from './history.ts';
import type { LargeShop } from './large-shop.ts';
import { ok, type Timings } from './timings.ts';

export async function timePages(large: LargeShop, timings: Timings) {
  for (const [name, steps] of Object.entries(pagesOf(large))) {
    await timings.repeat(name, async () => {
      for (const routes of steps) await Promise.all(routes.map((route) => ok(large.shop.admin.get(route))));
    });
  }
}

/** What each page of web/console asks for. It asks for a step's routes at once, when the step before has answered. */
function pagesOf({ orderId: id, checkoutId, idleAgentId }: LargeShop): Record<string, string[][]> {
  const list = (route: string, query = '') => [[`${route}?limit=25${query}`, '/agents?limit=1000']];
  const overview = (window: string, days: number) => [
    [`/overview?window=${window}`],
    [
      `/recommendations/funnel?since=${new Date(Date.now() - days * 86_400_000).toISOString()}`,
      `/recovery/report?days=${days}`,
      `/run-totals?window=${window}`,
      '/low_stock?limit=8',
    ],
  ];
  const queues = [
    '/orders?status=held&',
    '/runs?status=escalated&',
    '/unknown_payments?',
    '/payment_tasks?',
    '/webhooks?',
    '/changes?',
  ];
  const followed = `checkout_session_id=${checkoutId}`;
  return {
    'Overview, 1 hour': overview('1h', 1 / 24),
    'Overview, 24 hours': overview('24h', 1),
    'Overview, 7 days': overview('7d', 7),
    'Overview, 30 days': overview('30d', 30),
    Inspector: [['/traffic?limit=50', '/runs?limit=20', '/checkouts?limit=20']],
    'Inspector, one checkout': [
      [
        `/traffic?limit=50&${followed}`,
        `/runs?limit=20&subject=${checkoutId}`,
        `/risk/decisions?${followed}`,
        '/checkouts?limit=20',
      ],
    ],
    'Needs attention': [queues.map((queue) => `${queue}limit=25`)],
    Orders: list('/orders'),
    'Orders, by email': list('/orders', `&q=${emailOfBuyer(0)}`),
    'Orders, a status with none': list('/orders', '&status=canceled'),
    'Orders, an agent with none': list('/orders', `&agent_id=${idleAgentId}`),
    'An order': [[`/orders/${id}`], [`/checkouts/${checkoutId}/timeline`]],
    Checkouts: list('/checkouts'),
    'Checkouts, a status with none': list('/checkouts', '&status=declined'),
    'Checkouts, an agent with none': list('/checkouts', `&agent_id=${idleAgentId}`),
    'A checkout': [[`/checkouts/${checkoutId}`], [`/checkouts/${checkoutId}/timeline`]],
    'Risk decisions': [['/risk/decisions?limit=25', '/risk/kill_switch']],
    'Risk policies': [['/risk/policies', '/risk/kill_switch']],
    'An incident': [[`/risk/incidents/${checkoutId}`]],
    Catalog: [['/products?limit=25']],
    Agents: [['/agents?limit=25', '/pauses?limit=1000']],
    Assistant: [['/conversations?limit=20']],
  };
}
