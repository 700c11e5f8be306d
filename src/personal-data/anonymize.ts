import type { Address, Checkout } from '../checkout/checkout.ts';
import type { OrderState } from '../orders/order.ts';
import { ERASED, type Subject } from './subject.ts';

/** What the books need stays: the goods, the amounts, and the country and region that decided the tax. */
export function anonymousCheckout(checkout: Checkout, subject: Subject): Checkout {
  const { origin, request, quote } = checkout;
  const address = taxPlaceOf(request.address);
  if (!subject.owns(checkout)) {
    const isGiftToSubject = subject.hasEmail(request.recipient?.email);
    if (!isGiftToSubject) return checkout;
    return { ...checkout, request: { ...request, address, recipient: undefined, extras: undefined } };
  }
  const { items, fulfillmentOptionId, billingAddress } = request;
  return {
    ...checkout,
    origin: { ...origin, customerId: undefined },
    request: { items, fulfillmentOptionId, address, billingAddress: taxPlaceOf(billingAddress) },
    quote: { ...quote, problems: [], rejectedCodes: [] },
    suggestions: undefined,
  };
}

/** A tracking number leads to an address, and a reason is free text about the buyer. */
export function anonymousOrder(order: OrderState): OrderState {
  const { shipments, refunds, cancellation } = order;
  return {
    ...order,
    subjects: undefined,
    shipments: shipments.map(({ trackingNumber, trackingUrl, ...shipment }) => shipment),
    refunds: refunds.map(({ reason, ...refund }) => refund),
    cancellation: cancellation && { ...cancellation, reason: ERASED },
  };
}

function taxPlaceOf(address: Address | undefined): Address | undefined {
  return address && { country: address.country, region: address.region };
}
