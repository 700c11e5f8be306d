import { type Pass, waitUntilFirst } from '../src/backoff.ts';
import { watchHold } from '../src/orders/holds.ts';
import { type CommandResult, type OperatorRequest, runCommand } from '../src/orders/operator-commands.ts';
import { type Abandoned, abandonPayment, findNextTasks, runPaymentTasks } from '../src/payments/run-tasks.ts';
import { syncPayment } from '../src/payments/sync.ts';
import type { Services } from '../src/services.ts';
import { heartbeating } from './heartbeat.ts';

/** Starts a checkout's settlement workflow, or tells the running one that there is new work. */
export type WakeSettlement = (checkoutId: string) => Promise<void>;

/** The work that follows a checkout. The database says what is due, so each of these can be repeated. */
export interface SettlementActivities {
  /** The first try of a new order's capture and notices. What is left goes to the settlement workflow. */
  captureAndNotify: (checkoutId: string) => Promise<Pass>;
  /** The first try of a void. If it is not done, it goes to the settlement workflow. */
  voidPayment: (payment: Abandoned) => Promise<Pass>;
  applyCommand: (checkoutId: string, request: OperatorRequest) => Promise<CommandResult>;
  syncPayment: (checkoutId: string) => Promise<string>;
  moveMoney: (checkoutId: string) => Promise<Pass>;
  sendNotices: (checkoutId: string) => Promise<Pass>;
}

export function settlementActivities(
  services: Services,
  wakeSettlement: WakeSettlement,
): SettlementActivities {
  const { database, outbox } = services;

  async function handOver(checkoutId: string, passes: Pass[]): Promise<Pass> {
    const steps = passes.flatMap((pass) => pass.steps);
    if (passes.every((pass) => pass.waitMs === undefined)) return { steps };
    await wakeSettlement(checkoutId);
    return { steps: [...steps, 'the rest goes to the settlement workflow'] };
  }

  async function moveMoney(checkoutId: string): Promise<Pass> {
    const hold = await watchHold(services, checkoutId);
    const tasks = await runPaymentTasks(services, checkoutId);
    const waits = [hold, tasks].flatMap(({ waitMs }) => waitMs ?? []);
    return {
      steps: [...hold.steps, ...tasks.steps],
      waitMs: waits.length > 0 ? Math.min(...waits) : undefined,
    };
  }

  /** An order that the shop's system rejects leaves a void or a refund to make, after the payments have had their turn. */
  async function withMoneyLeft(checkoutId: string, notices: Pass): Promise<Pass> {
    if (!services.shop.systems?.orders) return notices;
    const dueTimes = (await findNextTasks(database.read, checkoutId)).map(({ dueAt }) => dueAt);
    if (notices.waitMs !== undefined) dueTimes.push(Date.now() + notices.waitMs);
    return { ...notices, waitMs: waitUntilFirst(dueTimes) };
  }

  return {
    captureAndNotify: async (checkoutId) =>
      handOver(checkoutId, [
        await moveMoney(checkoutId),
        await withMoneyLeft(checkoutId, await outbox.sendFirst(checkoutId)),
      ]),

    voidPayment: (payment) =>
      heartbeating(async () => {
        await database.transaction((sql) => abandonPayment(sql, payment));
        return handOver(payment.checkoutId, [await runPaymentTasks(services, payment.checkoutId)]);
      }),

    applyCommand: (checkoutId, request) =>
      heartbeating(() => database.transaction((sql) => runCommand(sql, outbox, checkoutId, request))),
    syncPayment: (checkoutId) => heartbeating(() => syncPayment(services, checkoutId)),
    moveMoney: (checkoutId) => heartbeating(() => moveMoney(checkoutId)),
    sendNotices: (checkoutId) =>
      heartbeating(async () => withMoneyLeft(checkoutId, await outbox.sendDue(checkoutId))),
  };
}
