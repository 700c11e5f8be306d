// Times search and recommendation on 100,000 variants and 100,000 past orders, and watches the event loop.
import { execFile } from 'node:child_process';
import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { pipeline } from 'node:stream/promises';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { pino } from 'pino';
import { bumpCatalogRevision } from '../src/catalog/revision-store.ts';
import { CatalogIndex } from '../src/catalog/search/catalog-index.ts';
import { Search, type SearchQuestion } from '../src/catalog/search/search.ts';
import { openShopDatabase } from '../src/db/shop-database.ts';
import { seededRandom } from '../src/recommendations/model/random.ts';
import { Recommender } from '../src/recommendations/recommender.ts';
import { generateCatalog, generatedId } from './import.ts';

const EVERTILL = fileURLToPath(new URL('../bin/evertill.js', import.meta.url));
const TARGET = { p95Ms: 20, megabytes: 1000 };
const CALLS = 300;

interface Shape {
  products: number;
  orders: number;
  idOf(index: number): string;
  write(file: string, products: number): Promise<void>;
}

const IN_FAMILIES = {
  idOf: generatedId,
  write: (file: string, variants: number) => generateCatalog(file, { variants }),
};
const SHAPES: Record<string, Shape> = {
  small: { products: 200, orders: 2000, ...IN_FAMILIES },
  families: { products: 100_000, orders: 100_000, ...IN_FAMILIES },
  // The harder case: ten times the listings, and every one has the commonest words.
  plain: {
    products: 100_000,
    orders: 100_000,
    idOf: (index) => `shirt-${index}`,
    write: (file, products) => pipeline(plainCsv(products), createWriteStream(file)),
  },
};

const random = seededRandom();
const below = (limit: number): number => Math.floor(random() * limit);
/** A few products take most of the sales. */
const popularOf = ({ products }: Shape): number => Math.floor(products * random() ** 3);

function* plainCsv(products: number): Generator<string> {
  const word = (): string =>
    (1e7 + below(30_000) * 7919).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'.charAt(+digit));
  yield 'Handle,Title,Body (HTML),Type,Option1 Name,Option1 Value,Variant SKU,Variant Price\n';
  for (let index = 0; index < products; index++) {
    const description = `Brushed cotton in navy. ${Array.from({ length: 40 }, word).join(' ')}`;
    yield `shirt-${index},Shirt no. ${index} ${word()},${description},Shirts,Title,Default Title,SKU-${index},${15 + below(50)}\n`;
  }
}

function* historyCsv(shape: Shape): Generator<string> {
  yield 'order_id,customer_id,date,product_id\n';
  for (let order = 0; order < shape.orders; order++) {
    const date = new Date(
      Date.now() - ((shape.orders - order) / shape.orders) * 365 * 86_400_000,
    ).toISOString();
    const [customer, first] = [below(shape.orders / 5), popularOf(shape)];
    for (let line = below(6); line >= 0; line--) {
      const index = random() < 0.5 ? (first + line * 70) % shape.products : popularOf(shape);
      yield `${order},customer-${customer},${date},${shape.idOf(index)}\n`;
    }
  }
}

function searches({ products, idOf }: Shape): Record<string, () => SearchQuestion> {
  const options = idOf === generatedId ? { size: 'XL', color: 'Navy' } : undefined;
  return {
    'a title': () => ({ query: `shirt no. ${below(products / 10)}` }),
    'a SKU': () => ({ query: `SKU-${below(products)}` }),
    'common words': () => ({ query: 'brushed cotton shirt in navy' }),
    typos: () => ({ query: 'brushd coton shrit' }),
    'words and filters': () => ({
      query: 'cotton shirt',
      options,
      maxPrice: 2000 + below(4000),
      categories: ['shirts'],
      inStock: true,
    }),
    'browse, a later page': () => ({ offset: below(Math.min(1000, products / 20)), inStock: true }),
  };
}

async function timeCalls(name: string, call: () => Promise<unknown[]>): Promise<void> {
  const times: number[] = [];
  while (times.length < CALLS) {
    const start = performance.now();
    if ((await call()).length === 0) throw new Error(`${name} found nothing`);
    times.push(performance.now() - start);
    await nextTurn();
  }
  times.sort((a, b) => a - b);
  const [p50 = NaN, p95 = NaN] = [times[CALLS * 0.5], times[CALLS * 0.95]];
  if (!(p95 < TARGET.p95Ms)) process.exitCode = 1;
  console.log(`  ${name.padEnd(32)}p50 ${p50.toFixed(2)} ms, p95 ${p95.toFixed(2)} ms`);
}

async function timeBackground(name: string, work: () => Promise<unknown>): Promise<void> {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  const start = performance.now();
  delay.enable();
  await work();
  delay.disable();
  const [p99, most] = [delay.percentile(99), delay.max].map((nanoseconds) => Math.round(nanoseconds / 1e6));
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  console.log(`  ${name.padEnd(32)}${seconds} s, event loop held p99 ${p99} ms, at most ${most} ms`);
}

async function measure(shape: Shape, folder: string): Promise<void> {
  const [catalog, history] = [join(folder, 'catalog'), join(folder, 'history')];
  await shape.write(catalog, shape.products);
  await pipeline(historyCsv(shape), createWriteStream(history));
  const evertill = (...args: string[]): Promise<unknown> =>
    promisify(execFile)(process.execPath, [EVERTILL, ...args, '--data', folder]);
  await evertill('catalog', 'import', catalog, '--currency', 'USD');
  await evertill('history', 'import', history);

  const database = await openShopDatabase(folder);
  const log = pino(process.stderr);
  const index = new CatalogIndex(database.read, log);
  const search = new Search(database.read, index);
  const recommender = new Recommender(database.read, index, log);
  await timeBackground('first indexing', () => index.current());
  await timeBackground('first learning', () => recommender.catchUp());
  for (const [name, question] of Object.entries(searches(shape))) {
    await timeCalls(`search: ${name}`, async () => (await search.find(question())).hits);
  }
  for (const lines of [1, 10]) {
    await timeCalls(`recommend: a cart of ${lines}`, () =>
      recommender.recommend({
        productIds: Array.from({ length: lines }, () => shape.idOf(popularOf(shape))),
        customerId: `customer-${below(shape.orders / 5)}`,
      }),
    );
  }
  const before = await index.current();
  await database.transaction(bumpCatalogRevision);
  await timeBackground('until an edit is searchable', async () => {
    while ((await index.current()) === before) await sleep(20);
  });
  await timeBackground('until it is recommendable', () => recommender.catchUp());
  await Promise.all([recommender.close(), index.close()]);
  await database.close();

  const megabytes = Math.round((process.resourceUsage().maxRSS * 1024) / 1e6);
  if (!(megabytes < TARGET.megabytes)) process.exitCode = 1;
  console.log(`  ${'peak memory so far'.padEnd(32)}${megabytes} MB`);
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SHAPES)) {
  const shape = SHAPES[name];
  if (!shape) throw new Error(`Name some of: ${Object.keys(SHAPES).join(', ')}`);
  console.log(`${name}: ${shape.products} products for sale, ${shape.orders} past orders`);
  const folder = await mkdtemp(join(tmpdir(), 'evertill-search-'));
  await measure(shape, folder).finally(() => rm(folder, { recursive: true }));
}
console.log(
  `Target of ${TARGET.p95Ms} ms at p95 and ${TARGET.megabytes} MB: ${process.exitCode ? 'missed' : 'met'}`,
);
