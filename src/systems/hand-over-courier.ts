import type { Database, Sql } from '../db/database.ts';
import type { Courier, Delivery, Notice } from '../notices/notice.ts';
import type { Outbox } from '../notices/outbox.ts';
import { commit } from '../orders/commit.ts';
import { applyChange } from '../orders/lifecycle.ts';
import { findOrder } from '../orders/order-store.ts';
import type { Order } from '../orders/order.ts';
import { findStage, moveToStage } from './hand-over-store.ts';
import { handedOrder } from './handed-order.ts';
import { type OwnSystems, SystemFailure } from './own-systems.ts';

const DELIVERED: Delivery = { kind: 'delivered' };

/** Hands each order to the shop's order system once, and tells it if the order is canceled afterwards. */
export class HandOverCourier implements Courier {
  readonly channel = 'hand-over';

  constructor(
    private readonly database: Database,
    private readonly systems: OwnSystems,
    private readonly outbox: () => Outbox,
  ) {}

  async wants(sql: Sql, order: Order): Promise<boolean> {
    const stage = await findStage(sql, order.id);
    // An order from before the system was connected is none of its business.
    if (!stage && order.revision > 1) return false;
    if (order.status === 'canceled') {
      await moveToStage(sql, order, 'ended');
      return stage === 'offered' || stage === 'accepted';
    }
    if (stage && stage !== 'waiting') return false;
    const isHeld = order.status === 'held';
    await moveToStage(sql, order, isHeld ? 'waiting' : 'offered');
    return !isHeld;
  }

  async deliver(_notice: Notice, order: Order): Promise<Delivery> {
    try {
      return await (order.status === 'canceled' ? this.cancel(order) : this.place(order));
    } catch (error) {
      // The shop may have taken the order, so no answer is never a rejection.
      if (error instanceof SystemFailure) return { kind: 'failed', reason: error.message };
      throw error;
    }
  }

  private async place(order: Order): Promise<Delivery> {
    if ((await findStage(this.database.read, order.id)) !== 'offered')
      return { kind: 'delivered', note: 'nothing was left to send' };
    const answer = await this.systems.ask('orders', { action: 'place', order: handedOrder(order) }, order.id);
    return this.database.transaction(async (sql) => {
      if ((await findStage(sql, order.id)) !== 'offered') return DELIVERED;
      if (answer.status === 'rejected') return this.giveUp(sql, order, answer.reason);
      await moveToStage(sql, order, 'accepted');
      return DELIVERED;
    });
  }

  private async giveUp(sql: Sql, offered: Order, reason: string): Promise<Delivery> {
    const order = (await findOrder(sql, offered.id)) ?? offered;
    const verdict = applyChange(order, { kind: 'cancel', reason }, Date.now());
    if (verdict.kind === 'refused')
      return { kind: 'failed', reason: `The shop rejected the order. ${verdict.text}` };
    await moveToStage(sql, order, 'ended');
    await commit(sql, this.outbox(), order, verdict);
    return { kind: 'delivered', note: 'refused by the shop, so the order is canceled' };
  }

  private async cancel(order: Order): Promise<Delivery> {
    const question = { action: 'cancel', order: handedOrder(order) } as const;
    const { status } = await this.systems.ask('orders', question, `${order.id}-cancel`);
    return status === 'accepted'
      ? DELIVERED
      : { kind: 'failed', reason: 'The shop rejected the cancellation' };
  }
}
