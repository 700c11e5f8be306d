import { expect, test } from '@jest/globals';
import { runChaos } from '../chaos/run.ts';

test('two APIs and two workers keep the books right through a crash of PostgreSQL and a rolling deploy', async () => {
  const topology = { postgres: true, replicas: 2 };
  const upsets = { kills: 0, restarts: 1, deploys: 1, errorRate: 0.1, lostReplyRate: 0.1 };
  const plan = { seed: 1, purchases: 30, buyers: 8, settleMs: 120_000, ...topology, ...upsets };
  const { faults, counts } = await runChaos(plan, () => undefined);
  expect(faults).toEqual([]);
  expect(counts.orders).toBeGreaterThanOrEqual(plan.purchases);
}, 300_000);
