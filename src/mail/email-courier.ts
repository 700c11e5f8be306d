import { emailOf } from '../checkout/checkout.ts';
import type { Shop } from '../config/shop.ts';
import type { Sql } from '../db/database.ts';
import type { Courier, Delivery, Notice } from '../notices/notice.ts';
import { isJustConfirmed, type Order } from '../orders/order.ts';
import { type Compose, hasNews, textOf } from '../post-purchase/message.ts';
import { confirmationOf } from './confirmation.ts';
import type { Mailer } from './mailer.ts';

/** Confirms a new order to its buyer, and tells them how it travels. */
export class EmailCourier implements Courier {
  readonly channel = 'email';

  constructor(
    private readonly shop: Shop,
    private readonly mailer: Mailer,
    private readonly compose: Compose,
  ) {}

  wants(_sql: Sql, order: Order): Promise<boolean> {
    const { checkout } = order;
    const { confirmations } = this.shop.mail;
    const isWanted =
      confirmations === 'except_acp' ? checkout.origin.protocol !== 'acp' : confirmations === 'all';
    const isNews = this.shop.postPurchase.emailUpdates ? hasNews(order) : isJustConfirmed(order);
    return Promise.resolve(isWanted && isNews && !!emailOf(checkout.request));
  }

  async deliver({ id }: Notice, order: Order): Promise<Delivery> {
    const to = emailOf(order.checkout.request) ?? '';
    const message = await this.compose(order);
    const content =
      message.stage === 'confirmed' ? confirmationOf(message, order) : { text: textOf(message) };
    const headers = { 'Auto-Submitted': 'auto-generated' };
    return this.mailer.send({ id, to, subject: message.subject, ...content, headers });
  }
}
