import { findAgent } from '../access/agent-store.ts';
import { type Agent, webhookSecretOf } from '../access/agent.ts';
import type { Database, Sql } from '../db/database.ts';
import type { Outbound } from '../http/outbound.ts';
import type { Order } from '../orders/order.ts';
import type { Courier, Delivery, Notice } from './notice.ts';

/** A slow receiver can hold this many of a worker's activity slots, and no more. */
const MAX_IN_FLIGHT_PER_RECEIVER = 32;

export interface Receiver {
  url: string;
  /** The secret shared with it. A receiver that the caller named itself has none. */
  secret?: string;
  agent?: Agent;
}

export interface WebhookRequest {
  headers: Record<string, string>;
  body: string;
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
  private readonly inFlight = new Map<string, number>();

  constructor(private readonly options: WebhookCourierOptions) {}

  async wants(sql: Sql, order: Order): Promise<boolean> {
    return order.checkout.origin.protocol in this.options.formats && !!(await this.receiverFor(sql, order));
  }

  async deliver(notice: Notice, order: Order): Promise<Delivery> {
    const receiver = await this.receiverFor(this.options.database.read, order);
    const format = this.options.formats[order.checkout.origin.protocol];
    if (!receiver || !format) return { kind: 'failed', reason: 'No receiver is set any more' };

    const { url } = receiver;
    const busy = this.inFlight.get(url) ?? 0;
    if (busy >= MAX_IN_FLIGHT_PER_RECEIVER) return { kind: 'deferred' };
    this.inFlight.set(url, busy + 1);
    try {
      return await this.post(url, await format(notice, order, receiver));
    } finally {
      const others = (this.inFlight.get(url) ?? 1) - 1;
      if (others === 0) this.inFlight.delete(url);
      else this.inFlight.set(url, others);
    }
  }

  private async post(url: string, request: WebhookRequest): Promise<Delivery> {
    const reply = await this.options.outbound.post(url, { ...request, timeoutMs: this.options.timeoutMs });
    if (reply.kind !== 'answered') return { kind: 'failed', reason: reply.reason };
    if (reply.status >= 200 && reply.status < 300) return { kind: 'delivered' };
    const retryAfterMs = Number(reply.headers['retry-after']) * 1000 || undefined;
    return { kind: 'failed', reason: `The receiver answered ${reply.status}`, retryAfterMs };
  }

  private async receiverFor(sql: Sql, { checkout: { origin } }: Order): Promise<Receiver | undefined> {
    const agent = await findAgent(sql, origin.caller);
    const url = agent?.webhookUrl ?? origin.webhookUrl;
    if (url) return { url, agent, secret: agent && webhookSecretOf(agent, this.options.secret) };
    return this.options.shopWide && { ...this.options.shopWide, agent };
  }
}
