// Whole purchases over HTTP, beside empty workflows on the same Temporal server, taking turns in one run.
import { availableParallelism, cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { SAMPLE_ADDRESS } from '../src/client/acp-buyer.ts';
import { eventually } from '../test/support/processes.ts';
import { startReceiver } from '../test/support/receiver.ts';
import { DevShop } from '../test/support/shop.ts';
import { type Design, measure, type Measurement, median, percentile, type Step } from './measure.ts';
import { startReferenceDesigns } from './reference/designs.ts';

const { values: flags } = parseArgs({
  options: {
    rounds: { type: 'string', default: '3' },
    purchases: { type: 'string', default: '300' },
    buyers: { type: 'string', default: '16,1' },
    lines: { type: 'string', default: '1' },
    designs: { type: 'string', default: 'Floor,Textbook,ACP' },
  },
});

const receiver = await startReceiver();
const shop = await DevShop.start();
const reference = await startReferenceDesigns(shop.info.temporalAddress);
const { buyer } = await shop.addAgent({ webhook_url: receiver.url });
const items = [];
while (items.length < Number(flags.lines)) items.push({ id: await shop.addProduct({ stock: 1e9 }), quantity: 1 });

let orders = 0;
const acp: Design = {
  name: 'ACP',
  async purchase(timed) {
    const { id } = (await timed('create', () => buyer.create({ items }))).body;
    const ready = await timed('update', () => buyer.update(id, { fulfillment_details: { address: SAMPLE_ADDRESS } }));
    const token = await buyer.tokenize(ready.body);
    const { body } = await timed('complete', () => buyer.complete(id, token));
    if (body.status !== 'completed') throw new Error(`A purchase failed: ${JSON.stringify(body)}`);
    orders++;
  },
  // The webhook is sent after the capture, so this waits for both.
  drained: () => eventually(() => receiver.requests.length >= orders),
};

const designs = [reference.floor, reference.textbook, acp].filter(({ name }) => flags.designs.split(',').includes(name));
const settled = () => sleep(1000);

console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
for (const design of designs) await measure(design, 16, Number(flags.purchases), settled);
for (const buyers of flags.buyers.split(',').map(Number)) {
  const purchases = Math.ceil(Number(flags.purchases) / (buyers === 1 ? 5 : 1));
  const results = new Map(designs.map((design) => [design, [] as Measurement[]]));
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const [design, rounds] of results) rounds.push(await measure(design, buyers, purchases, settled));
  }
  console.log(`\n${buyers} at once, median of ${flags.rounds} rounds of ${purchases} purchases; ms as p50 / p95`);
  console.table(Object.fromEntries([...results].map(([{ name }, rounds]) => [name, row(rounds, results.get(designs[0]))])));
}

await reference.stop();
await shop.close();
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
