// Whole purchases over HTTP, beside empty workflows on the same Temporal server, taking turns in one run.
import { randomInt } from 'node:crypto';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { DevShop } from '../test/support/shop.ts';
import { generateCatalog, generatedId } from './import.ts';
import { type Design, measure, type Measurement, median, percentile, type Step } from './measure.ts';
import { startReferenceDesigns } from './reference/designs.ts';
import { acpDesign, ucpDesign } from './shop-designs.ts';

const LARGE_CATALOG = 100_000;

const { values: flags } = parseArgs({
  options: {
    rounds: { type: 'string', default: '3' },
    purchases: { type: 'string', default: '200' },
    buyers: { type: 'string', default: '16,1' },
    lines: { type: 'string', default: '1' },
    designs: { type: 'string', default: 'Floor,ACP,Textbook' },
  },
});

const lines = Number(flags.lines);
const shop = await DevShop.start();
const shops = [shop];
const reference = await startReferenceDesigns(shop.info.temporalAddress);
const products: string[] = [];
while (products.length < lines) products.push(await shop.addProduct({ stock: 1e9 }));

const DESIGNS: Record<string, (name: string) => Design | Promise<Design>> = {
  Floor: () => reference.floor,
  Textbook: () => reference.textbook,
  ACP: (name) => acpDesign(name, shop, () => products),
  'UCP-REST': (name) => ucpDesign(name, shop, () => products, 'rest'),
  'UCP-MCP': (name) => ucpDesign(name, shop, () => products, 'mcp'),
  'UCP-A2A': (name) => ucpDesign(name, shop, () => products, 'a2a'),
  /** ACP in a second shop, buying anywhere in its catalog of 100,000 variants. */
  async Large(name) {
    const large = await DevShop.start();
    shops.push(large);
    const file = join(large.folder, 'large.csv');
    await generateCatalog(file, { variants: LARGE_CATALOG });
    const { code, stderr } = await large.run('catalog', 'import', file);
    if (code !== 0) throw new Error(stderr);
    const anyVariant = () => generatedId(randomInt(LARGE_CATALOG));
    return acpDesign(name, large, () => Array.from({ length: lines }, anyVariant));
  },
};

const designs: Design[] = [];
for (const name of flags.designs.split(',')) {
  if (!DESIGNS[name]) throw new Error(`The designs are ${Object.keys(DESIGNS).join(', ')}.`);
  designs.push(await DESIGNS[name](name));
}
const settled = () => sleep(1000);

console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
for (const design of designs) await measure(design, 16, Number(flags.purchases), settled);
for (const buyers of flags.buyers.split(',').map(Number)) {
  const purchases = Math.ceil(Number(flags.purchases) / (buyers === 1 ? 5 : 1));
  const results = new Map(designs.map((design) => [design, [] as Measurement[]]));
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const [design, rounds] of results) rounds.push(await measure(design, buyers, purchases, settled));
  }
  console.log(
    `\n${buyers} at once, median of ${flags.rounds} rounds of ${purchases} purchases; ms as p50 / p95`,
  );
  console.table(
    Object.fromEntries(
      [...results].map(([{ name }, rounds]) => [name, row(rounds, results.get(designs[0]))]),
    ),
  );
}

await reference.stop();
await Promise.all(shops.map((each) => each.close()));
process.exit();

function row(rounds: Measurement[], baseline: Measurement[]) {
  const ratios = rounds.map(({ perSecond }, round) => perSecond / baseline[round].perSecond);
  const latency = (step: Step) => {
    const all = rounds.flatMap(({ latencies }) => latencies[step]);
    return `${median(all).toFixed(1)} / ${percentile(all, 0.95).toFixed(1)}`;
  };
  return {
    'purchases/s': Number(median(rounds.map(({ perSecond }) => perSecond)).toFixed(1)),
    [`of ${designs[0].name}`]: Number(median(ratios).toFixed(2)),
    rounds: ratios.map((ratio) => ratio.toFixed(2)).join(' '),
    create: latency('create'),
    update: latency('update'),
    complete: latency('complete'),
  };
}
