import {
  type Order,
  type OrderStatus,
  type Refund,
  refunded,
  type Shipment,
  unshippedLines,
} from '../../src/orders/order.ts';
import { type Line, selectedOption } from '../../src/pricing/quote.ts';
import type { OrderEvent } from '../../src/notices/notice.ts';
import { timeOf } from '../admin/route.ts';
import { extrasOf } from './extras.ts';
import { lineTotalsOf, totalIfAny, totalsOf } from './lines.ts';
import type { Version } from './versions.ts';

const STATUSES: Record<OrderStatus, Record<Version['webhook']['data'], string>> = {
  held: { summary: 'manual_review', order: 'manual_review' },
  confirmed: { summary: 'confirmed', order: 'confirmed' },
  partially_shipped: { summary: 'shipped', order: 'processing' },
  shipped: { summary: 'shipped', order: 'shipped' },
  delivered: { summary: 'fulfilled', order: 'completed' },
  canceled: { summary: 'canceled', order: 'canceled' },
};

const REFUND_STATUSES: Record<Refund['status'], string> = {
  pending: 'pending',
  succeeded: 'completed',
  failed: 'failed',
};

/** A webhook's `data`. */
export function orderDataOf(order: Order, event: OrderEvent, { webhook }: Version): object {
  const { checkout, status, refunds } = order;
  const common = {
    type: 'order',
    checkout_session_id: checkout.id,
    permalink_url: checkout.order.permalinkUrl,
    status: event === 'created' && status === 'confirmed' ? 'created' : STATUSES[status][webhook.data],
  };
  if (webhook.data === 'summary') {
    const made = refunds.filter((refund) => refund.status === 'succeeded');
    return { ...common, refunds: made.map(({ amount }) => ({ type: 'original_payment', amount })) };
  }
  const { orderNotes } = extrasOf(checkout.request);
  const unshipped = new Map(unshippedLines(order).map(({ lineId, quantity }) => [lineId, quantity]));
  return {
    ...common,
    id: order.id,
    confirmation: orderNotes ? { order_notes: orderNotes } : undefined,
    line_items: checkout.quote.lines.map((line) => orderLineOf(line, unshipped.get(line.id) ?? 0, status)),
    fulfillments: order.shipments.map((shipment) => fulfillmentOf(shipment, order)),
    adjustments: adjustmentsOf(order),
    totals: [...totalsOf(checkout.quote), ...totalIfAny('amount_refunded', refunded(order))],
  };
}

function orderLineOf(line: Line, unshipped: number, status: OrderStatus): object {
  const fulfilled = line.quantity - unshipped;
  const current = status === 'canceled' ? fulfilled : line.quantity;
  const progress = fulfilled === current ? 'fulfilled' : fulfilled > 0 ? 'partial' : 'processing';
  return {
    id: line.id,
    title: line.title,
    product_id: line.productId,
    image_url: line.imageUrl,
    quantity: { ordered: line.quantity, current, fulfilled },
    unit_price: line.unitPrice,
    subtotal: line.subtotal - line.promotion,
    totals: lineTotalsOf(line),
    status: current === 0 ? 'removed' : progress,
  };
}

function fulfillmentOf(shipment: Shipment, { checkout: { quote } }: Order): object {
  const { id, lines, shippedAt, outForDeliveryAt, deliveredAt } = shipment;
  const physical = new Set(quote.lines.flatMap((line) => (line.digital ? [] : line.id)));
  const handover = selectedOption(quote)?.type === 'pickup' ? 'pickup' : 'shipping';
  const type = lines.some(({ lineId }) => physical.has(lineId)) ? handover : 'digital';
  const sent = { shipping: 'shipped', pickup: 'ready_for_pickup', digital: 'processing' }[type];
  const event = (name: string, at: number): object => ({
    id: `${id}_${name}`,
    type: name,
    occurred_at: timeOf(at),
  });
  const steps = Object.entries({
    [sent]: shippedAt,
    out_for_delivery: outForDeliveryAt,
    delivered: deliveredAt,
  });
  const taken = steps.flatMap(([name, at]) => (at === undefined ? [] : { name, at }));
  return {
    id,
    type,
    status: taken.at(-1)?.name,
    line_items: lines.map(({ lineId, quantity }) => ({ id: lineId, quantity })),
    carrier: shipment.carrier,
    tracking_number: shipment.trackingNumber,
    tracking_url: shipment.trackingUrl,
    events: taken.map(({ name, at }) => event(name, at)),
  };
}

/** The operator's reasons stay in the shop: they may be about the buyer. */
function adjustmentsOf({ id, refunds, cancellation, checkout }: Order): object[] {
  const currency = checkout.quote.currency.toLowerCase();
  const adjustments: object[] = refunds.map((refund) => ({
    id: refund.id,
    type: 'refund',
    occurred_at: timeOf(refund.createdAt),
    status: REFUND_STATUSES[refund.status],
    amount: refund.amount,
    currency,
  }));
  if (!cancellation) return adjustments;
  const occurred_at = timeOf(cancellation.at);
  return [
    { id: `${id}_cancellation`, type: 'cancellation', occurred_at, status: 'completed' },
    ...adjustments,
  ];
}
