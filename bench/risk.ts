// What screening costs a checkout: two shops, with and without it, take turns. Then screening is timed by itself.
import { availableParallelism, cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { loadShop } from '../src/config/shop.ts';
import { screenCard, screenPayment } from '../src/risk/screening.ts';
import { countOrder } from '../src/risk/stores/customer-store.ts';
import { randomId } from '../src/secrets/tokens.ts';
import { openTestDatabase } from '../test/support/databases.ts';
import { DevShop, type Json } from '../test/support/shop.ts';
import { measure, median } from './measure.ts';

const { values: flags } = parseArgs({
  options: { rounds: { type: 'string', default: '8' }, purchases: { type: 'string', default: '200' } },
});
const [rounds, purchases] = [flags.rounds, flags.purchases].map(Number);
const SCREENINGS = 5000;

const shops = [await DevShop.start({ risk: { enabled: false } }), await DevShop.start()];
const designs = [];
for (const shop of shops) {
  const product = await shop.addProduct({ stock: 1e9 });
  designs.push({ name: '', purchase: async () => void (await shop.buy(product)), rates: [] as number[] });
}
for (let round = -1; round < rounds; round++) {
  for (const design of round % 2 ? designs : designs.toReversed()) {
    const { perSecond } = await measure(design, 16, purchases, () => sleep(1000));
    if (round >= 0) design.rates.push(perSecond);
  }
}
const { payment: decided } = (await shops[1].admin.get<Json>('/risk/decision_counts')).body;
if (decided.ALLOW !== (rounds + 1) * purchases)
  throw new Error(`Not every purchase was screened and allowed: ${JSON.stringify(decided)}`);

const ratios = designs[1].rates.map((rate, round) => rate / designs[0].rates[round]);
const [plain, screened] = designs.map(({ rates }) => median(rates));
console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}, load ${loadavg()[0]}`,
);
console.log(
  `Purchases a second, 16 at once: ${plain.toFixed(1)} without risk, ${screened.toFixed(1)} with it`,
);
console.log(
  `Ratio ${median(ratios).toFixed(2)}; by round ${ratios.map((ratio) => ratio.toFixed(2)).join(' ')}`,
);

// Rounds differ by more than screening costs. So this runs all that it adds to a purchase, for a new buyer each time.
await Promise.all(shops.map((shop) => shop.server.stop()));
const database = await openTestDatabase(shops[1].data);
const services: Json = { shop: await loadShop(join(shops[1].folder, 'shop')), secret: randomId('secret') };
let spentMs = 0;
for (let turn = 0; turn < SCREENINGS; turn++) {
  const id = randomId('cs');
  const request: Json = { buyer: { email: `${id}@example.com` }, address: { lineOne: id, country: 'US' } };
  await database.transaction(async (sql) => {
    const began = performance.now();
    await screenPayment(sql, services, { checkoutId: id, number: 1, request, total: 2000 });
    const { subjects }: Json = await screenCard(sql, services, { id, request } as Json, { fingerprint: id });
    await countOrder(sql, undefined, {
      subjects,
      payment: { amount: 2000 },
      refunds: [],
      createdAt: 1,
    } as Json);
    spentMs += performance.now() - began;
  });
}
const each = spentMs / SCREENINGS;
console.log(
  `Screening alone: ${each.toFixed(2)} ms, or ${((each * plain) / 10).toFixed(1)}% of the time between purchases`,
);

await database.close();
await Promise.all(shops.map((shop) => shop.close()));
process.exit();
