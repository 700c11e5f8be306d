import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { UCP_VERSIONS } from '../../src/access/ucp-settings.ts';
import { Cluster, type Topology } from '../support/cluster.ts';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import type { Json } from '../support/shop.ts';
import { TRANSPORTS } from '../support/ucp-buyers.ts';
import { startProfileHost } from '../support/ucp-profiles.ts';
import { audit, readBooks } from './audit.ts';
import { acpVisit, definitely, persist, type Visit } from './buyers.ts';
import { HOLD_SETTINGS, Holds } from './holds.ts';
import { auditHandOver, startFlakyShop } from './hooks.ts';
import { Random } from './random.ts';
import { type Safeguard, startSaboteur } from './sabotage.ts';
import { ucpVisit } from './ucp-visit.ts';
import { type UpsetPlan, upsetsOf } from './upsets.ts';

export interface ChaosPlan extends Topology, UpsetPlan {
  seed: number;
  /** The run goes on until this many buyers have been told that they have bought. */
  purchases: number;
  buyers: number;
  errorRate: number;
  lostReplyRate: number;
  /** How long the shop gets to finish its retries once the faults end. */
  settleMs: number;
  /** Connects the example's service, whose hooks fail at the error rate. */
  hooks?: boolean;
  without?: Safeguard;
}

const SETTINGS = {
  ...HOLD_SETTINGS,
  checkout: { expiresAfter: '10m', challengeExpiresAfter: '8s', answerWithin: '4s' },
  payments: { timeout: '1s' },
  webhooks: { firstRetryAfter: '200ms', timeout: '2s' },
};

export async function runChaos(plan: ChaosPlan, say: (line: string) => void) {
  const random = new Random(String(plan.seed));
  const hooks = plan.hooks
    ? await startFlakyShop(random.for('hooks'), plan.errorRate, plan.without === 'hand-over-key')
    : undefined;
  const systems = hooks && { ...hooks.service.systems, quoteTimeout: '1s', orderTimeout: '1s' };
  const shop = await Cluster.prepare({ ...SETTINGS, systems }, plan);
  Object.assign(shop.env, hooks?.service.env);
  const saboteur = plan.without && (await startSaboteur(shop.urlOf('psp'), plan.without));
  if (saboteur) shop.env.EVERTILL_SANDBOX_URL = saboteur.url;
  const [receiver, profiles] = await Promise.all([startReceiver(), startProfileHost()]);
  let keep = !plan.without;
  try {
    await shop.start();
    const { buyer } = await shop.addAgent({ webhook_url: receiver.url });
    const ucpBuyers = await Promise.all(
      UCP_VERSIONS.flatMap((version) =>
        TRANSPORTS.map((by) => shop.addUcpBuyer(profiles, version, by, { webhookUrl: receiver.url })),
      ),
    );
    const initialStock = new Map<string, number>();
    // The last one runs out, so that buyers fight over its units.
    for (const stock of [1e6, 1e6, 1e6, 1e6, 1e6, Math.ceil(plan.purchases / 10)]) {
      const price = random.between(500, 9999);
      const id = await shop.addProduct(hooks ? { stock: 0, price: 1 } : { stock, price });
      // The shop rejects some orders of the first one.
      await hooks?.service.setProduct(id, {
        stock,
        price,
        mostPerOrder: initialStock.size === 0 ? 2 : undefined,
      });
      initialStock.set(id, stock);
    }
    // With hooks, a cancel of the last units can reach the shop after their next order, which the audit would call oversold.
    const products = [...initialStock.keys()];
    const leftAlone = hooks ? [products[0], products.at(-1)] : [];
    const flakiness = random.for('receiver');
    receiver.answer = () => (flakiness.chance(plan.errorRate) ? 500 : 200);
    await shop.setFaults({ latency_ms: 20, error_rate: plan.errorRate, lost_reply_rate: plan.lostReplyRate });

    const visits: Visit[] = [];
    const holds = new Holds(shop, buyer, visits);
    const refundsAsked = new Map<string, number>();
    const upsets = upsetsOf(plan);
    let [started, purchases, done] = [0, 0, 0];
    let failure: unknown;
    const isOver = () => failure !== undefined || (purchases >= plan.purchases && done >= upsets.length);

    async function keepBuying() {
      while (!isOver()) {
        const choices = random.for(started++);
        if (choices.for('hold').chance(0.15)) await holds.visit(products[1]);
        const visit = choices.chance(0.5)
          ? await acpVisit(buyer, products, choices, visits)
          : await ucpVisit(choices.pick(ucpBuyers), products, choices, visits);
        if (!visit.wasCompleted) continue;
        purchases++;
        const isLeftAlone = visit.productIds.some((id) => leftAlone.includes(id));
        if (choices.chance(0.25) && !isLeftAlone) await operate(shop, visit, choices, refundsAsked);
      }
    }

    async function keepKilling() {
      const choices = random.for('kills');
      for (const upset of upsets) {
        while (purchases < (plan.purchases * (done + 0.5)) / upsets.length && !failure) await sleep(50);
        if (failure) return;
        await sleep(choices.between(0, 500));
        const deed = await upset(shop, choices);
        say(`${++done}: ${deed}, after ${purchases} purchases`);
      }
    }

    const actors = [keepKilling(), ...Array.from({ length: plan.buyers }, keepBuying)];
    await Promise.all(actors.map((actor) => actor.catch((error) => (failure ??= error))));
    if (failure) throw failure;

    await persist(() => shop.setFaults());
    receiver.answer = () => 200;
    if (hooks) hooks.rate = 0;
    let rejected = 0;
    let [books, faults] = [await readBooks(shop, initialStock), ['not audited']];
    const isClean = async () => {
      await sleep(1000);
      books = await readBooks(shop, initialStock);
      if (hooks) for (const [id, counts] of books.stock) counts.stock = await hooks.service.stockOf(id);
      faults = audit({ ...books, webhooks: receiver.requests, visits, refundsAsked });
      faults.push(...holds.audit(books));
      if (hooks) {
        const handOver = await auditHandOver(hooks.service, books.orders);
        faults.push(...handOver.faults);
        rejected = handOver.rejected;
      }
      return faults.length === 0;
    };
    // What is still wrong when the time is up is the run's result.
    await eventually(isClean, plan.settleMs).catch(() => undefined);

    const reconciled = await shop.run('reconcile');
    if (reconciled.code !== 0)
      faults.push(`evertill reconcile: ${(reconciled.stdout + reconciled.stderr).trim().split('\n').at(-1)}`);
    keep &&= faults.length > 0;
    const counts = {
      checkouts: visits.length,
      orders: books.orders.length,
      ucpOrders: books.orders.filter(({ protocol }) => protocol.startsWith('ucp/')).length,
      payments: books.payments.length,
      ...holds.counts,
    };
    const hookCounts = hooks && {
      hookCalls: hooks.service.calls.length,
      failedHookCalls: hooks.failedCalls,
      rejected,
    };
    return { faults, counts: { ...counts, ...hookCounts, webhooks: receiver.requests.length, upsets: done } };
  } finally {
    receiver.close();
    profiles.close();
    saboteur?.close();
    await Promise.all([shop.close({ keep }), hooks?.service.close()]);
    if (keep) say(`The logs and Temporal's database are kept in ${shop.folder}`);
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
