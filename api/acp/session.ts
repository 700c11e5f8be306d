import { type Checkout, isFinished, nameOf, type Person } from '../../src/checkout/checkout.ts';
import type { Shop } from '../../src/config/shop.ts';
import { timeOf } from '../admin/route.ts';
import { discountsOf } from './discounts.ts';
import { fulfillmentOf } from './fulfillment.ts';
import { lineItemOf, totalsOf } from './lines.ts';
import { sessionMessagesOf } from './messages.ts';
import { authenticationMetadataOf, type Client, paymentOfferOf, type Seller } from './payment.ts';
import type { Version } from './versions.ts';

/** A checkout in any version's words, whichever version opened it. */
export function sessionOf(checkout: Checkout, seller: Seller, version: Version, client: Client): object {
  const { id, status, request, quote, challenge, order } = checkout;
  return {
    id,
    status: version.statuses[status],
    currency: quote.currency.toLowerCase(),
    buyer: buyerOf(request.buyer, version),
    ...paymentOfferOf(checkout, seller, version),
    line_items: quote.lines.map((line) => lineItemOf(line, version)),
    ...fulfillmentOf(checkout, version),
    discounts: version.hasDiscounts ? discountsOf(checkout, seller.shop) : undefined,
    totals: totalsOf(quote),
    messages: sessionMessagesOf(checkout, version),
    links: linksOf(seller.shop, version),
    authentication_metadata: challenge && authenticationMetadataOf(challenge, seller, version, client),
    order: order && { id: order.id, checkout_session_id: id, permalink_url: order.permalinkUrl },
    ...(version.paymentOffer === 'handlers' && lifeOf(checkout, version)),
  };
}

export function buyerOf(buyer: Person | undefined, { buyerName }: Version): object | undefined {
  if (!buyer?.email) return undefined;
  const { firstName, lastName, fullName } = buyer;
  const names = {
    first_and_last: { first_name: firstName ?? fullName ?? '', last_name: lastName ?? '' },
    optional: { first_name: firstName, last_name: lastName, full_name: fullName },
    single: { name: nameOf(buyer) ?? '' },
  };
  return { ...names[buyerName], email: buyer.email, phone_number: buyer.phone };
}

function linksOf({ links }: Shop, { returnsLink }: Version): object[] {
  return [
    { type: 'terms_of_use', url: links.terms },
    { type: 'privacy_policy', url: links.privacy },
    ...(links.returns ? [{ type: returnsLink, url: links.returns }] : []),
  ];
}

function lifeOf(checkout: Checkout, version: Version): object {
  const isOpen = !isFinished(checkout.status);
  return {
    protocol: { version: version.name },
    created_at: timeOf(checkout.createdAt),
    updated_at: timeOf(checkout.updatedAt),
    expires_at: isOpen ? timeOf(checkout.expiresAt) : undefined,
    continue_url: isOpen ? checkout.continueUrl : undefined,
  };
}
