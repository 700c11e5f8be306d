import { findAgent } from '../access/agent-store.ts';
import { type Agent, webhookSecretOf } from '../access/agent.ts';
import type { Database, Sql } from '../db/database.ts';
import type { Outbound } from '../http/outbound.ts';
import type { Order } from '../orders/order.ts';
import type { Courier, Delivery, Notice } from './notice.ts';
import { type WebhookRequest, WebhookSender } from './webhook-sender.ts';

export type { WebhookRequest };

export interface Receiver {
  url: string;
  /** The secret shared with it. A receiver that the caller named itself has none. */
  secret?: string;
  agent?: Agent;
}

/** Writes and signs a notice in one protocol's form. Called for every try, so that signatures are fresh. */
export type WebhookFormat = (notice: Notice, order: Order, receiver: Receiver) => Promise<WebhookRequest>;

export interface WebhookCourierOptions {
  database: Database;
  outbound: Outbound;
  /** By the protocol that opened the checkout. */
  formats: Record<string, WebhookFormat>;
  secret: string;
  shopWide?: Required<Pick<Receiver, 'url' | 'secret'>>;
  timeoutMs: number;
}

/** Sends order events to the agent that made the purchase or, if it has no receiver, to the shop-wide one. */
export class WebhookCourier implements Courier {
  readonly channel = 'webhook';
  private readonly sender: WebhookSender;

  constructor(private readonly options: WebhookCourierOptions) {
    this.sender = new WebhookSender(options.outbound, options.timeoutMs);
  }

  async wants(sql: Sql, order: Order): Promise<boolean> {
    return order.checkout.origin.protocol in this.options.formats && !!(await this.receiverFor(sql, order));
  }

  async deliver(notice: Notice, order: Order): Promise<Delivery> {
    const receiver = await this.receiverFor(this.options.database.read, order);
    const format = this.options.formats[order.checkout.origin.protocol];
    if (!receiver || !format) return { kind: 'failed', reason: 'No receiver is set any more' };
    return this.sender.send(receiver.url, () => format(notice, order, receiver));
  }

  private async receiverFor(sql: Sql, { checkout: { origin } }: Order): Promise<Receiver | undefined> {
    const agent = await findAgent(sql, origin.caller);
    const url = agent?.webhookUrl ?? origin.webhookUrl;
    if (url) return { url, agent, secret: agent && webhookSecretOf(agent, this.options.secret) };
    return this.options.shopWide && { ...this.options.shopWide, agent };
  }
}
