import type { Sql } from '../../src/db/database.ts';
import type { Courier, Delivery, Notice } from '../../src/notices/notice.ts';
import type { WebhookSender } from '../../src/notices/webhook-sender.ts';
import { isJustConfirmed, type Order, wasConfirmed } from '../../src/orders/order.ts';
import { hmacHex } from '../../src/secrets/tokens.ts';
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
    return this.sender.send(this.url, () => {
      const body = JSON.stringify({
        id,
        type: isJustConfirmed(order) ? 'order.created' : 'order.updated',
        revision: order.revision,
        order: orderView(order),
      });
      const now = Math.floor(Date.now() / 1000);
      const signatures = this.secrets.map((secret) => `v1=${hmacHex(secret, `${now}.${body}`)}`);
      const headers = {
        'Content-Type': 'application/json',
        'Evertill-Signature': [`t=${now}`, ...signatures].join(','),
      };
      return Promise.resolve({ headers, body });
    });
  }
}
