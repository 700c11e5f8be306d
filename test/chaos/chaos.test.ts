import { expect, test } from '@jest/globals';
import { runChaos } from './run.ts';

const SHORT = {
  seed: 1,
  purchases: 60,
  kills: 4,
  buyers: 12,
  errorRate: 0.1,
  lostReplyRate: 0.1,
  settleMs: 120_000,
};
const run = (plan) => runChaos({ ...SHORT, ...plan }, () => undefined);

test('a short chaos run leaves the books right', async () => {
  const { faults, counts } = await run({});
  expect(faults).toEqual([]);
  expect(counts.orders).toBeGreaterThanOrEqual(SHORT.purchases);
  expect(Math.min(counts.holdsRejected, counts.holdsLeft)).toBeGreaterThan(0);
}, 300_000);

test("with the example's hooks failing too, the shop gets each order once", async () => {
  const { faults, counts } = await run({ hooks: true, purchases: 30, kills: 2 });
  expect(faults).toEqual([]);
  expect(counts.failedHookCalls).toBeGreaterThan(0);
}, 300_000);

test.each(['idempotency-key', 'void'])(
  'the audit, and `reconcile`, fail without the %s',
  async (without) => {
    const { faults } = await run({ without, kills: 0, purchases: 30, lostReplyRate: 0.3, settleMs: 0 });
    expect(faults).toContainEqual(expect.stringContaining('stranded authorization'));
    expect(faults).toContainEqual(expect.stringContaining('evertill reconcile'));
  },
  300_000,
);
