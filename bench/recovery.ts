// Kills processes while a payment is at the PSP, and times the checkout's next answers from when they are ready again.
import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster, type Part, PARTS } from '../test/support/cluster.ts';
import { eventually } from '../test/support/processes.ts';

const CASES: { killed: Part[]; downMs: number }[] = [
  ...PARTS.map((part) => ({ killed: [part], downMs: 0 })),
  { killed: [...PARTS], downMs: 0 },
  { killed: ['temporal'], downMs: 30_000 },
];

const shop = await (await Cluster.prepare()).start();
const item = await shop.addProduct({ stock: 100 });
const rows = [];
for (const { killed, downMs } of CASES) {
  const session = await shop.open(item);
  const token = await shop.buyer.tokenize(session);
  const complete = () => shop.buyer.complete(session.id, token, {}, 'one-key');
  await shop.setFaults({ latency_ms: 500 });
  complete().catch(() => undefined);
  await eventually(async () => (await shop.buyer.get(session.id)).body.status === 'in_progress');

  await shop.kill(...killed);
  await sleep(downMs);
  await shop.revive();
  const readyAt = performance.now();
  await shop.setFaults();
  const msUntil = (check: () => Promise<boolean>) =>
    eventually(check).then(() => Math.round(performance.now() - readyAt));
  const [read, completed] = await Promise.all([
    msUntil(async () => (await shop.buyer.get(session.id)).status === 200),
    msUntil(async () => (await complete()).body.status === 'completed'),
  ]);
  await shop.paymentsBecome(session.id, 'captured');
  rows.push({
    killed: killed.join(', '),
    'down, s': downMs / 1000,
    'read, ms': read,
    'completed, ms': completed,
  });
}
console.table(rows);
await shop.close();
