// What recording traffic for the console costs a checkout.
import { availableParallelism, cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { pino } from 'pino';
import { z } from 'zod';
import { SAMPLE_ADDRESS } from '../src/client/acp-buyer.ts';
import { type RawExchange, Recorder } from '../src/traffic/recorder.ts';
import { openTestDatabase } from '../test/support/databases.ts';
import { DevShop } from '../test/support/shop.ts';
import { measure, median } from './measure.ts';
import { acpDesign } from './shop-designs.ts';

/** The default of `console.keepExchanges`. */
const KEPT = 10_000;

const count = (fallback: number) => z.coerce.number().int().positive().default(fallback);
const flagSchema = z.object({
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
await timeRecording();
process.exit();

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
