// How long each page of the console waits for its data in a large shop, and what recording traffic costs a checkout.
import { availableParallelism, cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { pino } from 'pino';
import { z } from 'zod';
import { SAMPLE_ADDRESS } from '../src/client/acp-buyer.ts';
import { readSecrets } from '../src/dev/data-folder.ts';
import { type RawExchange, Recorder } from '../src/traffic/recorder.ts';
import { openTestDatabase } from '../test/support/databases.ts';
import { DevShop, type Json } from '../test/support/shop.ts';
import { measure, median } from './measure.ts';
import { emailOfBuyer, writeHistory } from './order-history.ts';
import { acpDesign } from './shop-designs.ts';

const TARGET_MS = 300;
const AGENTS = 10;
/** The default of both `console.keepExchanges` and `agents.keepTraces`. */
const KEPT = 10_000;

const count = (fallback: number) => z.coerce.number().int().positive().default(fallback);
const flagSchema = z.object({
  only: z.enum(['pages', 'recording']).optional(),
  orders: count(100_000),
  loads: count(20),
  rounds: count(9),
  purchases: count(200),
});
const options = Object.fromEntries(
  Object.keys(flagSchema.shape).map((name) => [name, { type: 'string' } as const]),
);
const flags = flagSchema.parse(parseArgs({ options }).values);

console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}, load ${loadavg()[0]}`,
);
if (flags.only !== 'recording') {
  const shop = await DevShop.start({ promotions: { enabled: true } });
  // Its database can take gigabytes.
  await timePages(shop).finally(() => shop.close());
}
if (flags.only !== 'pages') await timeRecording();
process.exit();

/** What each page of web/console asks for. It asks for a step's routes at once, when the step before has answered. */
function pagesOf(
  { id, checkout_session_id: checkoutId }: Json,
  idleAgentId: string,
): Record<string, string[][]> {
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

async function timePages(shop: DevShop) {
  const order = await shop.buy(await shop.addProduct());
  const checkoutId = order.checkout_session_id;
  await shop.paymentsBecome(checkoutId, 'captured');
  const agentIds: string[] = [];
  while (agentIds.length <= AGENTS) agentIds.push((await shop.addAgent()).id);
  const pages = pagesOf(order, agentIds.pop() as string);
  // These two store what the shop still holds in memory.
  for (const route of ['/traffic', '/runs']) await shop.admin.get(route);

  const [database, { secret }] = await Promise.all([openTestDatabase(shop.data), readSecrets(shop.data)]);
  await writeHistory(database, { checkoutId, orders: flags.orders, agentIds, secret });
  await database.transaction(async (sql) => {
    const [exchange] = await sql<Json>`SELECT * FROM exchanges ORDER BY id DESC LIMIT 1`;
    const [trace] = await sql<Json>`SELECT * FROM agent_traces LIMIT 1`;
    for (let copy = 1; copy < Math.min(KEPT, flags.orders); copy++) {
      await sql`INSERT INTO exchanges (id, checkout_id, document) VALUES (${`ex_${Date.now() - 3_600_000}_${copy}`}, ${`cs_${copy}`}, ${exchange.document})`;
      await sql`INSERT INTO agent_traces (id, agent, subject, status, started_at, document)
                VALUES (${`run_${copy}`}, ${trace.agent}, ${`cs_${copy}`}, ${trace.status}, ${trace.started_at - copy}, ${trace.document})`;
    }
  });
  await database.close();

  async function get(route: string) {
    const { status, body } = await shop.admin.get(route);
    if (status !== 200) throw new Error(`${route} answered ${status}: ${JSON.stringify(body)}`);
  }
  const rows = {};
  for (const [name, steps] of Object.entries(pages)) {
    const times: number[] = [];
    while (times.length < flags.loads) {
      const began = performance.now();
      for (const routes of steps) await Promise.all(routes.map(get));
      times.push(Math.round(performance.now() - began));
    }
    const [first, p50, slowest] = [times[0], median(times), Math.max(...times)];
    rows[name] = { first, p50, slowest, [`under ${TARGET_MS}`]: slowest < TARGET_MS };
  }
  const { current, previous } = (await shop.admin.get<Json>('/overview?window=30d')).body;
  console.log(
    `\nA page's data in ms, over ${flags.loads} loads. The overview counts ${current.orders + previous.orders} orders`,
  );
  console.table(rows);
}

async function timeRecording() {
  const sides = [];
  // The recording shop fills its store in the warm-up, so that it also pays for pruning.
  for (const keepExchanges of [0, flags.purchases]) {
    const shop = await DevShop.start({ console: { keepExchanges } });
    const product = await shop.addProduct({ stock: 1e9 });
    sides.push({ shop, design: await acpDesign('', shop, () => [product]), rates: [] as number[] });
  }
  for (let round = -1; round < flags.rounds; round++) {
    for (const { design, rates } of round % 2 ? sides : sides.toReversed()) {
      const { perSecond } = await measure(design, 16, flags.purchases, () => sleep(2500));
      if (round >= 0) rates.push(perSecond);
    }
  }
  const [off, on] = sides;
  const ratios = on.rates.map((rate, round) => rate / off.rates[round]);
  const stored = async ({ shop }) => (await shop.admin.get('/traffic?limit=1000')).body.data.length;
  console.log(
    `\nPurchases a second, 16 at once: ${median(off.rates).toFixed(1)} without recording, ${median(on.rates).toFixed(1)} with`,
  );
  console.log(
    `Ratio ${median(ratios).toFixed(3)}; by round ${ratios.map((ratio) => ratio.toFixed(2)).join(' ')}`,
  );
  console.log(`Exchanges stored: ${await stored(off)} and ${await stored(on)}`);

  const ms = await recorderMsPerPurchase(on.shop);
  const share = (ms * median(off.rates)) / 10;
  console.log(
    `The recorder alone: ${ms.toFixed(2)} ms a purchase, which is ${share.toFixed(1)}% of the time at that rate`,
  );
  await Promise.all(sides.map(({ shop }) => shop.close()));
}

/** Rounds differ by more than recording costs, so its work on one purchase's real requests is also timed by itself. */
async function recorderMsPerPurchase(shop: DevShop) {
  const calls: RawExchange[] = [];
  shop.buyer.shop.onExchange = ({ request: { method, url, headers, body }, response }) => {
    const request = { headers, body: JSON.stringify(body) };
    calls.push({
      at: 0,
      caller: 'agt',
      method,
      path: url,
      status: response.status,
      latencyMs: 0,
      request,
      response,
    });
  };
  const { id } = await shop.open(await shop.addProduct());
  const { body: ready } = await shop.buyer.update(id, { fulfillment_details: { address: SAMPLE_ADDRESS } });
  await shop.buyer.complete(id, await shop.buyer.tokenize(ready));

  const database = await openTestDatabase(join(shop.folder, 'recorder'));
  const recorder = new Recorder(database, 'secret', KEPT, pino());
  const times: number[] = [];
  // Batches of 50 purchases. The first half fills the store.
  const batches = Math.ceil((2 * KEPT) / (50 * calls.length));
  while (times.length < batches) {
    const began = performance.now();
    for (let purchase = 0; purchase < 50; purchase++) {
      const checkoutId = `cs_${Math.random()}`;
      for (const call of calls) recorder.exchanged({ ...call, at: Date.now(), checkoutId });
    }
    await recorder.flush();
    times.push((performance.now() - began) / 50);
  }
  await database.close();
  return median(times.slice(batches / 2));
}
