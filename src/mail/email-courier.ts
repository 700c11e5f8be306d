import { emailOf } from '../checkout/checkout.ts';
import type { Shop } from '../config/shop.ts';
import type { Sql } from '../db/database.ts';
import type { Courier, Delivery, Notice } from '../notices/notice.ts';
import { isJustConfirmed, type Order } from '../orders/order.ts';
import { confirmationOf } from './confirmation.ts';
import type { Mailer } from './mailer.ts';

/** Confirms a new order to its buyer. */
export class EmailCourier implements Courier {
  readonly channel = 'email';

  constructor(
    private readonly shop: Shop,
    private readonly mailer: Mailer,
  ) {}

  wants(_sql: Sql, order: Order): Promise<boolean> {
    const { checkout } = order;
    const { confirmations } = this.shop.mail;
    const isWanted =
      confirmations === 'except_acp' ? checkout.origin.protocol !== 'acp' : confirmations === 'all';
    return Promise.resolve(isWanted && isJustConfirmed(order) && !!emailOf(checkout.request));
  }

  deliver({ id }: Notice, order: Order): Promise<Delivery> {
    const to = emailOf(order.checkout.request) ?? '';
    return this.mailer.send({ id, to, ...confirmationOf(this.shop.name, order) });
  }
}
