import type { Sql } from '../db/database.ts';
import type { Courier, Delivery, Notice } from '../notices/notice.ts';
import { signedWith, type WebhookSender } from '../notices/webhook-sender.ts';
import type { Order } from '../orders/order.ts';
import { type Compose, hasNews, textOf } from './message.ts';

/** Posts each message for a buyer to a URL of the shop's, which passes it on. The protocols' webhooks have no room for one. */
export class MessageCourier implements Courier {
  readonly channel = 'message';

  constructor(
    private readonly sender: WebhookSender,
    private readonly url: string,
    private readonly secrets: readonly string[],
    private readonly compose: Compose,
  ) {}

  wants(_sql: Sql, order: Order): Promise<boolean> {
    return Promise.resolve(hasNews(order));
  }

  deliver({ id }: Notice, order: Order): Promise<Delivery> {
    return this.sender.send(this.url, async () => {
      const message = await this.compose(order);
      return signedWith(this.secrets, {
        id,
        type: 'order.message',
        order_id: order.id,
        checkout_session_id: order.checkout.id,
        agent_id: order.checkout.origin.caller,
        status: message.stage,
        language: message.language,
        subject: message.subject,
        message: textOf(message),
      });
    });
  }
}
