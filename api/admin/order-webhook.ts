import type { Sql } from '../../src/db/database.ts';
import type { Courier, Delivery, Notice } from '../../src/notices/notice.ts';
import { signedWith, type WebhookSender } from '../../src/notices/webhook-sender.ts';
import { isJustConfirmed, type Order, wasConfirmed } from '../../src/orders/order.ts';
import { orderView } from './order-view.ts';

/** Sends order events to the merchant's own system, with the order as the admin API shows it. */
export class MerchantCourier implements Courier {
  readonly channel = 'merchant';

  constructor(
    private readonly sender: WebhookSender,
    private readonly url: string,
    /** Each one signs, so that the receiver can move to a new secret in its own time. */
    private readonly secrets: readonly string[],
  ) {}

  wants(_sql: Sql, order: Order): Promise<boolean> {
    return Promise.resolve(wasConfirmed(order));
  }

  deliver({ id }: Notice, order: Order): Promise<Delivery> {
    const type = isJustConfirmed(order) ? 'order.created' : 'order.updated';
    const body = { id, type, revision: order.revision, order: orderView(order) };
    return this.sender.send(this.url, () => Promise.resolve(signedWith(this.secrets, body)));
  }
}
