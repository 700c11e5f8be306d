// What the agents cost a checkout. Each variant is a shop of its own, and they take turns in one run.
import { availableParallelism, cpus, loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startModel } from '../test/support/model-stand-in.ts';
import { DevShop } from '../test/support/shop.ts';
import { measure, median, percentile } from './measure.ts';

const { values: flags } = parseArgs({
  options: {
    creates: { type: 'string', default: '100' },
    rounds: { type: 'string', default: '5' },
    purchases: { type: 'string', default: '150' },
  },
});
const [creates, rounds, purchases] = [flags.creates, flags.rounds, flags.purchases].map(Number);

const slow = await startModel();
slow.answer = ({ facts }) => {
  const suggestions = facts.candidates?.slice(0, 3).map(({ productId, reason }) => ({ productId, reason }));
  return {
    delayMs: 5000,
    json: { percent: 5, reason: 'Slow.', intent: '', scores: [], summary: '', suggestions },
  };
};
const dead = await startModel();
dead.answer = () => ({ status: 500 });
const hung = await startModel();
hung.answer = () => ({ hang: 'before_headers' });

const promotions = { enabled: true };
const VARIANTS = {
  'No agents': { agents: { suggestions: false } },
  'No model': { promotions },
  'A model that takes 5 s': { promotions, agents: { models: [slow.settings] } },
  'A model that answers 500': { promotions, agents: { models: [dead.settings] } },
  'A model that never answers': { promotions, agents: { models: [hung.settings] } },
};
const shops = new Map<string, DevShop>();
for (const [name, settings] of Object.entries(VARIANTS)) shops.set(name, await DevShop.start(settings));
const addProduct = (shop: DevShop) => shop.addProduct({ stock: 1e9, cost: 500, tags: ['clearance'] });

// A new product for every create, so that no answer comes from memory.
const WARM_UP = 10;
const latencies = [];
for (const [name, shop] of shops) {
  const products = [];
  while (products.length < creates + WARM_UP) products.push(await addProduct(shop));
  latencies.push({ name, shop, products, times: [] as number[] });
}
for (let turn = 0; turn < creates + WARM_UP; turn++) {
  for (const { shop, products, times } of latencies) {
    const began = performance.now();
    await shop.open(products[turn]);
    if (turn >= WARM_UP) times.push(performance.now() - began);
  }
}
console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}, load ${loadavg()[0]}`,
);
console.log(`\n${creates} creates, one at a time, in ms`);
const rowOf = (times: number[]) => ({
  p50: Math.round(median(times)),
  p95: Math.round(percentile(times, 0.95)),
});
console.table(Object.fromEntries(latencies.map(({ name, times }) => [name, rowOf(times)])));

const [without, byPolicy, ...withModels] = shops.values();
for (const shop of withModels) await shop.close();
const designs = [];
for (const shop of [without, byPolicy]) {
  const product = await addProduct(shop);
  designs.push({ name: '', purchase: async () => void (await shop.buy(product)), rates: [] as number[] });
}
for (let round = -1; round < rounds; round++) {
  for (const design of round % 2 ? designs : designs.toReversed()) {
    const { perSecond } = await measure(design, 16, purchases, () => sleep(1000));
    if (round >= 0) design.rates.push(perSecond);
  }
}
const ratios = designs[1].rates.map((rate, round) => rate / designs[0].rates[round]);
const [plain, advised] = designs.map(({ rates }) => median(rates).toFixed(1));
console.log(`\nPurchases a second, 16 at once: ${plain} with no agents, ${advised} with agents and no model`);
console.log(
  `Ratio ${median(ratios).toFixed(2)}; by round ${ratios.map((ratio) => ratio.toFixed(2)).join(' ')}`,
);

await Promise.all([without.close(), byPolicy.close()]);
process.exit();
