import type { Amount } from '../../src/money/arithmetic.ts';
import { type Order, type Refund, type Shipment, shippedUnits } from '../../src/orders/order.ts';
import { type Line, selectedOption } from '../../src/pricing/quote.ts';
import { timeOf } from '../admin/route.ts';
import { envelopeOf, offeredIn, ORDER, relevantTo } from './capabilities.ts';
import { uriOf } from './fields.ts';
import { postalAddressOf } from './people.ts';
import { lineItemOf, totalsOf } from './prices.ts';
import type { Version } from './versions.ts';

const REFUND_STATUSES: Record<Refund['status'], string> = {
  pending: 'pending',
  succeeded: 'completed',
  failed: 'failed',
};
const DISPUTE_STATUSES = { open: 'pending', lost: 'completed', won: 'failed' };

export function orderOf(order: Order, version: Version): object {
  const { id, checkout, shipments } = order;
  const { quote } = checkout;
  return {
    ucp: envelopeOf({ version, capabilities: relevantTo(ORDER, offeredIn(version)) }),
    id,
    checkout_id: checkout.id,
    permalink_url: checkout.order.permalinkUrl,
    currency: version.signedAmounts ? quote.currency : undefined,
    line_items: quote.lines.map((line) => orderLineOf(line, order, version)),
    fulfillment: {
      expectations: order.cancellation ? [] : expectationsOf(order, version),
      events: shipments.flatMap(eventsOf).sort((a, b) => a.occurred_at.localeCompare(b.occurred_at)),
    },
    adjustments: adjustmentsOf(order, version),
    totals: totalsOf(quote, version),
  };
}

function orderLineOf(line: Line, order: Order, version: Version): object {
  const fulfilled = shippedUnits(order, line.id);
  const total = order.cancellation && version.signedAmounts ? fulfilled : line.quantity;
  const progress = fulfilled === total ? 'fulfilled' : fulfilled > 0 ? 'partial' : 'processing';
  return {
    ...lineItemOf(line, version),
    quantity: { original: version.signedAmounts ? line.quantity : undefined, total, fulfilled },
    status: total === 0 ? 'removed' : progress,
  };
}

function expectationsOf({ checkout: { quote, request } }: Order, version: Version): object[] {
  const option = selectedOption(quote);
  const linesOf = (digital: boolean): object[] =>
    quote.lines.filter((line) => line.digital === digital).map(({ id, quantity }) => ({ id, quantity }));
  const physical = {
    id: 'physical',
    line_items: linesOf(false),
    method_type: option?.type === 'pickup' ? 'pickup' : 'shipping',
    destination: postalAddressOf(option?.location ?? request.address ?? {}, version, request.recipient),
    description: option?.title,
  };
  const digital = { id: 'digital', line_items: linesOf(true), method_type: 'digital', destination: {} };
  return [physical, digital].filter(({ line_items }) => line_items.length > 0);
}

function eventsOf(shipment: Shipment): { occurred_at: string }[] {
  const { id, lines, carrier, trackingNumber, trackingUrl, shippedAt, deliveredAt } = shipment;
  return Object.entries({ shipped: timeOf(shippedAt), delivered: timeOf(deliveredAt) }).flatMap(
    ([type, time]) =>
      time === undefined
        ? []
        : {
            id: `${id}_${type}`,
            occurred_at: time,
            type,
            line_items: lines.map(({ lineId, quantity }) => ({ id: lineId, quantity })),
            carrier,
            tracking_number: trackingNumber,
            tracking_url: uriOf(trackingUrl),
          },
  );
}

function adjustmentsOf(order: Order, version: Version): object[] {
  const { id, refunds, dispute, cancellation, updatedAt, checkout } = order;
  const sign = version.signedAmounts ? -1 : 1;
  const givenBack = (amount: Amount): object =>
    version.signedAmounts ? { totals: [{ type: 'total', amount: -amount }] } : { amount };
  return [
    cancellation && {
      id: `${id}_cancellation`,
      type: 'cancellation',
      occurred_at: timeOf(cancellation.at),
      status: 'completed',
      line_items: checkout.quote.lines.map((line) => ({ id: line.id, quantity: sign * line.quantity })),
    },
    ...refunds.map((refund) => ({
      id: refund.id,
      type: 'refund',
      occurred_at: timeOf(refund.createdAt),
      status: REFUND_STATUSES[refund.status],
      ...givenBack(refund.amount),
    })),
    dispute && {
      id: dispute.id,
      type: 'dispute',
      occurred_at: timeOf(updatedAt),
      status: DISPUTE_STATUSES[dispute.status],
      ...givenBack(dispute.amount),
    },
  ].filter((adjustment) => adjustment !== undefined);
}
