import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, PARTS } from '../support/cluster.ts';
import type { Random } from './random.ts';

export interface UpsetPlan {
  kills: number;
  /** Crashes and restarts of PostgreSQL. */
  restarts?: number;
  /** Rolling deploys. */
  deploys?: number;
}

/** Each returns what it did, with everything running again. */
export type Upset = (shop: Cluster, random: Random) => Promise<string>;

const kill: Upset = async (shop, random) => {
  const victim = random.chance(0.1) ? undefined : random.pick(shop.members);
  await shop.kill(...(victim ? [victim] : PARTS));
  await sleep(random.between(0, 1000));
  await shop.revive();
  return `killed ${victim?.part ?? 'everything'}`;
};

const restart: Upset = async (shop, random) => {
  if (!shop.postgres) throw new Error('--restarts needs --postgres');
  await shop.postgres.crash();
  await sleep(random.between(0, 5000));
  await shop.revive();
  return 'crashed PostgreSQL';
};

const deploy: Upset = async (shop) => {
  await shop.deploy();
  return 'deployed';
};

/** Each kind is spread evenly over the run. */
export function upsetsOf({ kills, restarts = 0, deploys = 0 }: UpsetPlan) {
  const spread = (upset: Upset, length: number) =>
    Array.from({ length }, (_, index) => ({ upset, at: (index + 0.5) / length }));
  return [...spread(kill, kills), ...spread(restart, restarts), ...spread(deploy, deploys)]
    .sort((a, b) => a.at - b.at)
    .map(({ upset }) => upset);
}
