import { backoffMs, type Pass, waitUntilFirst } from '../backoff.ts';
import type { Database, Sql } from '../db/database.ts';
import { findOrder } from '../orders/order-store.ts';
import { type Order, stateOf } from '../orders/order.ts';
import { randomId } from '../secrets/tokens.ts';
import { findPendingNotices, saveNotice } from './notice-store.ts';
import type { Courier, Delivery, Notice, OrderEvent } from './notice.ts';

const LONGEST_WAIT_MS = 3_600_000;
const DEFERRAL_MS = 2_000;
/** How long the first try of a new order's notices is left to its checkout's workflow, so that no two send at once. */
const FIRST_TRY_LEASE_MS = 60_000;

export interface RetryTerms {
  firstRetryAfter: number;
  retryFor: number;
}

/** Notices are written in the same transaction as the change they report, and sent at least once, in order. */
export class Outbox {
  constructor(
    private readonly database: Database,
    private readonly couriers: readonly Courier[],
    private readonly terms: RetryTerms,
  ) {}

  async add(sql: Sql, order: Order, event: OrderEvent): Promise<void> {
    for (const courier of this.couriers) {
      if (!(await courier.wants(sql, order, event))) continue;
      const notice = this.queued({ id: randomId('evt'), channel: courier.channel, event }, order);
      await saveNotice(
        sql,
        event === 'created' ? { ...notice, dueAt: notice.dueAt + FIRST_TRY_LEASE_MS } : notice,
      );
    }
  }

  /** A dead notice is sent again with the order as it is now, so that the receiver never steps back in time. */
  async revive(sql: Sql, order: Order, dead: Notice): Promise<void> {
    await saveNotice(sql, this.queued(dead, order));
  }

  /** The first try of the notices that announce a new order. */
  sendFirst(checkoutId: string): Promise<Pass> {
    return this.send(checkoutId, ({ state, attempts }) => state.revision === 1 && attempts === 0);
  }

  sendDue(checkoutId: string): Promise<Pass> {
    return this.send(checkoutId, ({ dueAt }) => dueAt <= Date.now());
  }

  private async send(checkoutId: string, mayGo: (notice: Notice) => boolean): Promise<Pass> {
    const pending = await findPendingNotices(this.database.read, checkoutId);
    const order = pending.length > 0 ? await findOrder(this.database.read, checkoutId) : undefined;
    if (!order) return { steps: [] };

    const steps: string[] = [];
    const sendChannel = async (channel: string): Promise<void> => {
      for (const notice of pending.filter((each) => each.channel === channel)) {
        if (!mayGo(notice)) return;
        const delivery = await this.deliver(notice, { ...notice.state, checkout: order.checkout });
        const tried = this.after(notice, delivery);
        await this.database.transaction((sql) => saveNotice(sql, tried));
        steps.push(describe(tried, delivery));
        if (tried.status === 'pending') return;
      }
    };
    await Promise.all([...new Set(pending.map((notice) => notice.channel))].map(sendChannel));

    const left = await findPendingNotices(this.database.read, checkoutId);
    const heads = left.filter((notice) => notice === left.find(({ channel }) => channel === notice.channel));
    return { steps, waitMs: waitUntilFirst(heads.map(({ dueAt }) => dueAt)) };
  }

  private async deliver(notice: Notice, order: Order): Promise<Delivery> {
    const courier = this.couriers.find(({ channel }) => channel === notice.channel);
    if (!courier) return { kind: 'failed', reason: `The ${notice.channel} channel is not set up` };
    return courier.deliver(notice, order);
  }

  private after(notice: Notice, delivery: Delivery): Notice {
    const now = Date.now();
    if (delivery.kind === 'deferred')
      return { ...notice, dueAt: now + Math.round(DEFERRAL_MS * (1 + Math.random())) };
    const attempts = notice.attempts + 1;
    if (delivery.kind === 'delivered') return { ...notice, status: 'delivered', attempts, error: undefined };

    const asked = Math.min(delivery.retryAfterMs ?? 0, LONGEST_WAIT_MS);
    const wait = Math.max(asked, backoffMs(attempts, this.terms.firstRetryAfter, LONGEST_WAIT_MS));
    const status = now < notice.giveUpAt ? 'pending' : 'dead';
    return {
      ...notice,
      status,
      attempts,
      dueAt: Math.min(now + wait, notice.giveUpAt),
      error: delivery.reason,
    };
  }

  private queued({ id, channel, event }: Pick<Notice, 'id' | 'channel' | 'event'>, order: Order): Notice {
    const now = Date.now();
    return {
      id,
      channel,
      event,
      checkoutId: order.checkout.id,
      state: stateOf(order),
      status: 'pending',
      attempts: 0,
      dueAt: now,
      giveUpAt: now + this.terms.retryFor,
      createdAt: now,
    };
  }
}

function describe({ channel, event, id, status }: Notice, delivery: Delivery): string {
  const failure = status === 'dead' ? 'failed for the last time' : 'failed';
  const result = delivery.kind === 'failed' ? `${failure}: ${delivery.reason}` : delivery.kind;
  return `${channel} ${id} (order ${event}): ${('note' in delivery && delivery.note) || result}`;
}
