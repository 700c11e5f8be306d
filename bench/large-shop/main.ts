// Times the routes, tools, console pages and commands of a shop with few orders, and of one with many.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { DevShop } from '../../test/support/shop.ts';
import { CUSTOMER_SECRET } from '../../test/support/tool-client.ts';
import { generateCatalog, generatedId } from '../import.ts';
import { median, percentile } from '../measure.ts';
import { timeAdmin, untimedRoutes } from './admin.ts';
import { timeCommands } from './commands.ts';
import { fill } from './large-shop.ts';
import { timePages } from './pages.ts';
import { timeProtocols } from './protocols.ts';
import { ok, Timings } from './timings.ts';
import { timeTools } from './tools.ts';

const GROUPS = {
  pages: timePages,
  tools: timeTools,
  protocols: timeProtocols,
  admin: timeAdmin,
  commands: timeCommands,
};

const { values } = parseArgs({
  options: {
    orders: { type: 'string', default: '1000000,100' },
    variants: { type: 'string', default: '100000' },
    only: { type: 'string', default: Object.keys(GROUPS).join() },
  },
});
const variants = Number(values.variants);

/** Resolves when the search index, the recommender and promotions have read what they keep in memory. */
async function learned(shop: DevShop) {
  await ok(shop.buyer.shop.post('/recommendations', { product_ids: [generatedId(0)] }));
  await shop.open(generatedId(0));
  // Nothing reports it, but work in the background takes 4 ms between two turns of the event loop.
  for (let quick = 0; quick < 200;) {
    const sentAt = performance.now();
    await ok(shop.buyer.shop.get('/healthz'));
    quick = performance.now() - sentAt < 4 ? quick + 1 : 0;
  }
}

async function timeShop(catalog: string, orders: number) {
  const settings = { catalog, promotions: { enabled: true } };
  const shop = await DevShop.start(settings, { EVERTILL_CUSTOMER_SECRET: CUSTOMER_SECRET });
  try {
    const large = await fill(shop, catalog, variants, orders);
    const timings = new Timings(() => ok(shop.buyer.shop.get('/healthz')));
    await shop.restart();
    await timings.timed('Learning after a start', () => learned(shop));
    // A failure must not cost the other figures of a shop that took so long to fill.
    for (const group of values.only.split(',')) {
      await GROUPS[group](large, timings).catch((error: unknown) => {
        console.error(error);
        process.exitCode = 1;
      });
    }
    return timings;
  } finally {
    await shop.close();
  }
}

const folder = await mkdtemp(join(tmpdir(), 'evertill-catalog-'));
const catalog = join(folder, 'catalog.csv');
await generateCatalog(catalog, { variants });
const table: Record<string, Record<string, number>> = {};
let timings: Timings;
for (const orders of values.orders.split(',')) {
  timings = await timeShop(catalog, Number(orders));
  for (const [name, { times, stallMs }] of timings.rows) {
    const figures = { p50: median(times), p95: percentile(times, 0.95), stall: stallMs };
    for (const [kind, ms] of Object.entries(figures))
      (table[name] ??= {})[`${kind} ${orders}`] = Math.round(ms);
  }
}
await rm(folder, { recursive: true });
console.log(
  'Milliseconds, by the number of orders. A stall is the longest wait of a health check meanwhile.',
);
console.table(table);
console.log(`Admin routes that were not called by themselves: ${untimedRoutes(timings).join(', ')}`);
process.exit();
