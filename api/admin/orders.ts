import { z } from 'zod';
import { MAX_LINES } from '../../src/checkout/checkout.ts';
import { searchCheckouts } from '../../src/checkout/listing-store.ts';
import { HttpError } from '../../src/http/http-error.ts';
import type { OrderChange } from '../../src/orders/lifecycle.ts';
import { findOrder, listOrders } from '../../src/orders/order-store.ts';
import type { Order } from '../../src/orders/order.ts';
import { purchaseQuery } from './checkouts.ts';
import { runOrRefuse } from './commands.ts';
import { orderView } from './order-view.ts';
import { type AdminRoute, found, noInput, pageOf, route } from './route.ts';

const text = z.string().min(1).max(256);

export const orderRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/orders',
    summary: 'List orders, newest first.',
    input: purchaseQuery.extend({
      checkout_session_id: z.string().optional(),
      status: z
        .enum(['held', 'confirmed', 'partially_shipped', 'shipped', 'delivered', 'canceled'])
        .optional(),
    }),
    async handle({ database: { read }, secret }, { input }) {
      const {
        checkout_session_id: checkoutId,
        q,
        status,
        agent_id: agentId,
        protocol,
        cursor,
        limit,
      } = input;
      const text = checkoutId ?? (q || undefined);
      if (text === undefined) {
        const orders = await listOrders(read, { status, agentId, protocol, after: cursor, limit });
        return pageOf(orders.map(orderView), limit);
      }
      const filter = { status: 'completed', agentId, protocol, after: '', limit: Infinity };
      const listings = await searchCheckouts(read, secret, text, filter);
      const orders: Order[] = [];
      for (const { id } of listings.slice(listings.findIndex(({ order_id }) => order_id === cursor) + 1)) {
        const order = id === (checkoutId ?? id) ? await findOrder(read, id) : undefined;
        if (order && order.status === (status ?? order.status) && orders.push(order) === limit) break;
      }
      return pageOf(orders.map(orderView), limit);
    },
  }),
  route({
    method: 'get',
    path: '/orders/:id',
    summary: 'Read an order.',
    input: noInput,
    handle: async ({ database }, { id }) => orderView(found(await findOrder(database.read, id), 'order')),
  }),
  changeRoute(
    'Ship the given lines, or all that are left.',
    'ship',
    z
      .strictObject({
        lines: z
          .array(z.strictObject({ line_id: text, quantity: z.int().min(1) }))
          .min(1)
          .max(MAX_LINES)
          .optional(),
        carrier: text.optional(),
        tracking_number: text.optional(),
        tracking_url: z
          .url({ protocol: /^https?$/, normalize: true })
          .max(2048)
          .optional(),
      })
      .transform((body) => ({
        kind: 'ship',
        lines: body.lines?.map(({ line_id, quantity }) => ({ lineId: line_id, quantity })),
        carrier: body.carrier,
        trackingNumber: body.tracking_number,
        trackingUrl: body.tracking_url,
      })),
  ),
  changeRoute(
    'Mark one shipment, or all that are on their way, as out for delivery.',
    'out_for_delivery',
    z
      .strictObject({ shipment_id: text.optional() })
      .transform((body) => ({ kind: 'out_for_delivery', shipmentId: body.shipment_id })),
  ),
  changeRoute(
    'Mark one shipment, or the whole order, as delivered.',
    'deliver',
    z
      .strictObject({ shipment_id: text.optional() })
      .transform((body) => ({ kind: 'deliver', shipmentId: body.shipment_id })),
  ),
  changeRoute(
    'Approve a held order, which confirms it.',
    'approve',
    noInput.transform(() => ({ kind: 'approve' })),
  ),
  changeRoute(
    'Reject a held order, voiding its payment and returning its stock.',
    'reject',
    z.strictObject({ reason: text.optional() }).transform((body) => ({ kind: 'reject', ...body })),
  ),
  changeRoute(
    'Cancel an unshipped order, returning its payment and its stock.',
    'cancel',
    z.strictObject({ reason: text.optional() }).transform((body) => ({ kind: 'cancel', ...body })),
  ),
  changeRoute(
    'Refund the given amount, or all that is left.',
    'refund',
    z
      .strictObject({ amount: z.int().min(1).optional(), reason: text.optional() })
      .transform((body) => ({ kind: 'refund', ...body })),
  ),
];

function changeRoute(summary: string, kind: OrderChange['kind'], input: z.ZodType<OrderChange>): AdminRoute {
  return route({
    method: 'post',
    path: `/orders/:id/${kind}`,
    summary,
    input,
    async handle(api, { id, input: change, idempotencyKey }) {
      const { checkout } = found(await findOrder(api.database.read, id), 'order');
      const isPartial =
        (change.kind === 'refund' && change.amount) || (change.kind === 'ship' && change.lines);
      if (isPartial && !idempotencyKey) {
        const message = `Send an Idempotency-Key: without one, a retry would ${kind} that part a second time.`;
        throw new HttpError(400, 'idempotency_key_required', message, { param: 'Idempotency-Key' });
      }
      await runOrRefuse(api, checkout.id, change, idempotencyKey);
      return orderView(found(await findOrder(api.database.read, id), 'order'));
    },
  });
}
