import { randomUUID } from 'node:crypto';
import type { Context } from 'koa';
import { eventually } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import type { DevShop, Json } from '../support/shop.ts';
import type { UcpBuyer } from '../support/ucp-buyers.ts';

const PLACE = ['street_address', 'address_locality', 'address_region', 'postal_code', 'address_country'];
const HANDLERS = {
  google_pay: 'google.pay',
  mock_payment_handler: 'dev.ucp.mock_payment',
  shop_pay: 'com.shopify.shop_pay',
};

/** The status and the English words that the suite expects for each of the shop's error codes. */
const ERRORS: Record<string, [number, string]> = {
  out_of_stock: [400, 'Insufficient stock'],
  item_unavailable: [400, 'Product not found'],
  payment_failed: [402, 'Payment failed'],
  version_unsupported: [400, 'Version unsupported'],
};

/** Where the official suite of January 2026 departs from the specification. None of this belongs in the product. */
export class OfficialQuirks {
  private readonly orders = new Map<string, Json>();
  private readonly completed = new Set<string>();

  private constructor(
    private readonly shop: DevShop,
    private readonly buyer: UcpBuyer,
    private readonly data: Json,
    readonly relayUrl: string,
  ) {}

  /** The shop's webhooks come here, and go on wrapped and without retries. */
  static async start(shop: DevShop, buyer: UcpBuyer, data: Json) {
    const relay = await startReceiver();
    const quirks = new OfficialQuirks(shop, buyer, data, relay.url);
    relay.answer = async ({ body: order }) => {
      const event_type = quirks.orders.has(order.id) ? 'order_shipped' : 'order_placed';
      quirks.orders.set(order.id, order);
      const body = JSON.stringify({ event_type, checkout_id: order.checkout_id, order });
      const headers = { 'Content-Type': 'application/json' };
      await fetch(data.webhookUrl, { method: 'POST', headers, body }).catch(() => undefined);
      return 200;
    };
    return quirks;
  }

  /** Routes that 2026-01-11 does not have. An order is read as the shop's last webhook gave it. */
  async answer(ctx: Context, sent: string) {
    const [, route, id] = /^\/(orders|testing\/simulate-shipping)\/([^/]+)$/.exec(ctx.path) ?? [];
    if (!id) return false;
    if (route !== 'orders') {
      const isAllowed = ctx.get('Simulation-Secret') === this.data.secret;
      ctx.body = {};
      ctx.status = isAllowed ? (await this.shop.admin.post(`/orders/${id}/ship`)).status : 403;
    } else if (ctx.method === 'GET') {
      ctx.body = await eventually(() => this.orders.get(id), 3000);
    } else {
      const order = JSON.parse(sent);
      const adjustments = order.adjustments ?? [];
      const isKnown = ({ status }: Json) => ['pending', 'completed', 'failed'].includes(status);
      ctx.body = order;
      if (Array.isArray(adjustments) && adjustments.every(isKnown)) this.orders.set(id, order);
      else ctx.status = 422;
    }
    return true;
  }

  async rewriteCheckout(checkout: Json, id: string | undefined) {
    // The suite's conflicting request is also in a currency that the shop would refuse first.
    Object.assign(checkout, { currency: 'USD', currency_as_sent: checkout.currency });
    const before = id ? (await this.buyer.get(id)).checkout : {};
    checkout.buyer ??= before.buyer;
    checkout.fulfillment ??= before.fulfillment;
    const method = checkout.fulfillment?.methods?.[0];
    if (!method) return;
    const email = checkout.buyer?.email;
    const saved: Json[] = email ? (this.data.addresses[email] ??= []) : [];
    for (const sent of method.destinations ?? []) {
      sent.id ??=
        saved.find((known) => PLACE.every((part) => known[part] === sent[part]))?.id ?? randomUUID();
      if (!saved.some((known) => known.id === sent.id)) saved.push({ ...sent });
    }
    if (method.destinations?.length) return;
    const kept = method.selected_destination_id && before.fulfillment?.methods[0]?.destinations;
    method.destinations = structuredClone(kept || saved);
  }

  rewriteAnswer(ctx: Context, isRetry: boolean) {
    const body = ctx.body as Json;
    const fail = (status: number, detail: string) =>
      Object.assign(ctx, { body: { ...body, detail }, status });
    if (ctx.path === '/.well-known/ucp') {
      const [real] = body.payment.handlers;
      for (const [id, name] of Object.entries(HANDLERS)) {
        body.payment.handlers.push({ ...real, id, name, config: { shop_id: 'none' } });
      }
    }
    if (ctx.method === 'GET') return;
    const expected = body.messages?.map(({ code }: Json) => ERRORS[code]).find(Boolean);
    if (expected) fail(expected[0], expected[1]);
    else if (!ctx.path.endsWith('/complete') || ctx.status !== 200) return;
    else if (body.status === 'incomplete') fail(400, 'Fulfillment address and option must be selected');
    else if (this.completed.has(body.id) && !isRetry) fail(409, 'Already completed');
    else this.completed.add(body.id);
  }
}
