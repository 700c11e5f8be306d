import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster, PARTS } from '../support/cluster.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import type { Json } from '../support/shop.ts';
import { audit, readBooks } from './audit.ts';
import { acpVisit, definitely, persist, type Visit } from './buyers.ts';
import { Random } from './random.ts';
import { type Safeguard, startSaboteur } from './sabotage.ts';

export interface ChaosPlan {
  seed: number;
  /** The run goes on until this many buyers have been told that they have bought. */
  purchases: number;
  kills: number;
  buyers: number;
  errorRate: number;
  lostReplyRate: number;
  /** How long the shop gets to finish its retries once the faults end. */
  settleMs: number;
  without?: Safeguard;
}

const SETTINGS = {
  checkout: { expiresAfter: '10m', challengeExpiresAfter: '8s', answerWithin: '4s' },
  payments: { timeout: '1s' },
  webhooks: { firstRetryAfter: '200ms', timeout: '2s' },
};

export async function runChaos(plan: ChaosPlan, say: (line: string) => void) {
  const random = new Random(String(plan.seed));
  const shop = await Cluster.prepare(SETTINGS);
  const saboteur = plan.without && (await startSaboteur(shop.urlOf('psp'), plan.without));
  if (saboteur) shop.env.EVERTILL_SANDBOX_URL = saboteur.url;
  const receiver = await startReceiver();
  try {
    await shop.start();
    const { buyer } = await shop.addAgent({ webhook_url: receiver.url });
    const initialStock = new Map<string, number>();
    // The last one runs out, so that buyers fight over its units.
    for (const stock of [1e6, 1e6, 1e6, 1e6, 1e6, Math.ceil(plan.purchases / 10)]) {
      initialStock.set(await shop.addProduct({ stock, price: random.between(500, 9999) }), stock);
    }
    const flakiness = random.for('receiver');
    receiver.answer = () => (flakiness.chance(plan.errorRate) ? 500 : 200);
    await shop.setFaults({ latency_ms: 20, error_rate: plan.errorRate, lost_reply_rate: plan.lostReplyRate });

    const visits: Visit[] = [];
    const refundsAsked = new Map<string, number>();
    let [started, purchases, kills] = [0, 0, 0];
    let failure: unknown;
    const isOver = () => failure !== undefined || (purchases >= plan.purchases && kills >= plan.kills);

    async function keepBuying() {
      while (!isOver()) {
        const choices = random.for(started++);
        const visit = await acpVisit(buyer, [...initialStock.keys()], choices, visits);
        if (!visit.wasCompleted) continue;
        purchases++;
        if (choices.chance(0.25)) await operate(shop, visit, choices, refundsAsked);
      }
    }

    async function keepKilling() {
      const choices = random.for('kills');
      while (kills < plan.kills) {
        while (purchases < (plan.purchases * (kills + 0.5)) / plan.kills && !failure) await sleep(50);
        if (failure) return;
        await sleep(choices.between(0, 500));
        const victims = choices.chance(0.1) ? [...PARTS] : [choices.pick(PARTS)];
        await shop.kill(...victims);
        await sleep(choices.between(0, 1000));
        await shop.revive();
        say(`kill ${++kills}: ${victims.join(', ')}, after ${purchases} purchases`);
      }
    }

    const actors = [keepKilling(), ...Array.from({ length: plan.buyers }, keepBuying)];
    await Promise.all(actors.map((actor) => actor.catch((error) => (failure ??= error))));
    if (failure) throw failure;

    await persist(() => shop.setFaults());
    receiver.answer = () => 200;
    let [books, faults] = [await readBooks(shop, initialStock), ['not audited']];
    const isClean = async () => {
      await sleep(1000);
      books = await readBooks(shop, initialStock);
      faults = audit({ ...books, webhooks: receiver.requests, visits, refundsAsked });
      return faults.length === 0;
    };
    // What is still wrong when the time is up is the run's result.
    await eventually(isClean, plan.settleMs).catch(() => undefined);

    const reconciled = await shop.run('reconcile');
    if (reconciled.code !== 0)
      faults.push(`evertill reconcile: ${(reconciled.stdout + reconciled.stderr).trim().split('\n').at(-1)}`);
    const counts = { checkouts: visits.length, orders: books.orders.length, payments: books.payments.length };
    return { faults, counts: { ...counts, webhooks: receiver.requests.length, kills } };
  } finally {
    receiver.close();
    saboteur?.close();
    await shop.close();
  }
}

/** What a merchant does to a fresh order, while its capture may still be unknown. */
async function operate(
  shop: Cluster,
  { checkoutId }: Visit,
  random: Random,
  refundsAsked: Map<string, number>,
) {
  const [order] = await persist(() => shop.ordersOf(checkoutId), Array.isArray);
  const amount = random.between(1, 100);
  const steps = random.pick([
    ['cancel'],
    ['refund'],
    ['refund', 'cancel'],
    ['ship', 'refund', 'deliver'],
    ['ship'],
  ]);
  for (const step of steps) {
    const key = randomUUID();
    const body = step === 'refund' ? { amount } : {};
    const reply = await definitely(() => shop.admin.post<Json>(`/orders/${order.id}/${step}`, body, key));
    if (reply.status !== 200)
      throw new Error(`${step} of ${order.id} was refused: ${JSON.stringify(reply.body)}`);
    if (step === 'refund') refundsAsked.set(order.id, amount);
  }
}
