import { priceTag } from '../../src/checkout/receipt.ts';
import { html, type Html } from '../../src/http/html.ts';
import type { Order, OrderPayment, OrderStatus, Shipment } from '../../src/orders/order.ts';
import { savedDetails } from './checkout-view.ts';
import { card, columns, type Page } from './page.ts';
import { days, lines, summary } from './summary.ts';

const TITLES: Record<OrderStatus, string> = {
  held: 'Your order is being checked',
  confirmed: 'Your order is confirmed',
  partially_shipped: 'Part of your order has shipped',
  shipped: 'Your order has shipped',
  delivered: 'Your order was delivered',
  canceled: 'Your order was canceled',
};

const PAYMENTS: Record<OrderPayment['status'], string> = {
  authorized: 'Held on your card',
  capturing: 'Being charged',
  captured: 'Paid',
  capture_failed: 'Could not be charged',
  voiding: 'Being released, not charged',
  voided: 'Released, not charged',
};

/** The reasons that an operator gives for a refund or a cancellation are the shop's own, and are not shown. */
export function orderPage(order: Order): Page {
  const { id, status, checkout, shipments, createdAt } = order;
  const placed = html`<p class="ruled soft">Placed on ${days(createdAt)}<br /><small>${id}</small></p>`;
  const parcels = html`<ul class="stack">
    ${shipments.map((each) => shipment(order, each))}
  </ul>`;
  return {
    title: TITLES[status],
    content: columns(summary(checkout.quote, { below: placed }), [
      shipments.length > 0 && card('Shipments', parcels),
      card('Payment', money(order)),
      savedDetails(checkout, false),
    ]),
  };
}

function shipment({ checkout }: Order, parcel: Shipment): Html {
  const { carrier, trackingNumber, trackingUrl, shippedAt, deliveredAt } = parcel;
  const titleOf = (lineId: string): string | undefined =>
    checkout.quote.lines.find(({ id }) => id === lineId)?.title;
  return html`<li>
    <p class="row">
      <strong>${deliveredAt ? `Delivered on ${days(deliveredAt)}` : `Shipped on ${days(shippedAt)}`}</strong>
      ${trackingUrl && html`<a href="${trackingUrl}">Track parcel</a>`}
    </p>
    ${lines(parcel.lines.map(({ lineId, quantity }) => `${quantity} × ${titleOf(lineId)}`))}
    <p class="soft">${carrier} ${trackingNumber}</p>
  </li>`;
}

function money({ payment, refunds, checkout }: Order): Html {
  const row = (label: string, amount: number): Html =>
    html`<div class="row">
      <dt>${label}</dt>
      <dd>${priceTag(amount, checkout.quote.currency)}</dd>
    </div>`;
  const returned = refunds
    .filter(({ status }) => status !== 'failed')
    .map(({ status, amount, createdAt }) =>
      row(status === 'pending' ? 'Refund on its way' : `Refunded on ${days(createdAt)}`, amount),
    );
  return html`<dl>${row(PAYMENTS[payment.status], payment.amount)}${returned}</dl>`;
}
