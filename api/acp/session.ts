import { type Address, type Checkout, type CheckoutStatus, nameOf } from '../../src/checkout/checkout.ts';
import type { Shop } from '../../src/config/shop.ts';
import type { Challenge } from '../../src/payments/provider.ts';
import { DIGITAL_OPTION_ID, type FulfillmentOption, type Line, type Quote } from '../../src/pricing/quote.ts';
import { messagesOf } from './messages.ts';

const STATUSES: Record<CheckoutStatus, string> = {
  incomplete: 'not_ready_for_payment',
  ready: 'ready_for_payment',
  paying: 'in_progress',
  challenged: 'authentication_required',
  completed: 'completed',
  canceled: 'canceled',
  expired: 'canceled',
};

const SANDBOX_ACQUIRER = { bin: '000000', country: 'US', merchantId: 'sandbox' };

/** The client that called. ACP asks for the buyer's browser, which a seller never sees. */
export interface Browser {
  accept_header: string;
  ip_address: string;
  language: string;
  user_agent: string;
}

export function sessionOf(checkout: Checkout, shop: Shop, browser: Browser): object {
  const { id, status, request, quote, challenge, order } = checkout;
  const { buyer, recipient, address } = request;
  // The schema's only provider name. The sandbox takes tokens in the same way.
  const provider = { provider: 'stripe', merchant_id: shop.payments.merchantId };
  return {
    id,
    status: STATUSES[status],
    currency: quote.currency.toLowerCase(),
    buyer: buyer?.email && {
      first_name: buyer.firstName ?? nameOf(buyer) ?? '',
      last_name: buyer.lastName ?? '',
      email: buyer.email,
      phone_number: buyer.phone,
    },
    payment_provider: {
      ...provider,
      supported_payment_methods: [
        { type: 'card', supported_card_networks: ['amex', 'discover', 'mastercard', 'visa'] },
      ],
    },
    authentication_provider: { ...provider, supported_authentication_methods: ['3ds'] },
    line_items: quote.lines.map(lineItemOf),
    fulfillment_details: (recipient ?? address) && {
      name: nameOf(recipient),
      phone_number: recipient?.phone,
      email: recipient?.email,
      address: address && addressOf(address),
    },
    fulfillment_options: quote.options
      .filter(({ type }) => type === 'shipping' || type === 'digital')
      .map(optionOf),
    selected_fulfillment_options: selectionsOf(quote),
    totals: totalsOf(quote),
    messages: messagesOf(checkout),
    links: linksOf(shop),
    authentication_metadata: challenge && authenticationMetadataOf(challenge, shop, browser),
    order: order && { id: order.id, checkout_session_id: id, permalink_url: order.permalinkUrl },
  };
}

function lineItemOf(line: Line): object {
  return {
    id: line.id,
    item: { id: line.productId, quantity: line.quantity },
    name: line.title,
    images: line.imageUrl ? [line.imageUrl] : undefined,
    unit_amount: line.unitPrice,
    base_amount: line.subtotal,
    // Discount codes apply to the order, so they appear in the totals.
    discount: 0,
    subtotal: line.subtotal,
    tax: line.tax,
    total: line.subtotal + line.tax,
  };
}

function addressOf(address: Address): object {
  return {
    name: address.name ?? '',
    line_one: address.lineOne ?? '',
    line_two: address.lineTwo,
    city: address.city ?? '',
    state: address.region ?? '',
    country: address.country ?? '',
    postal_code: address.postalCode ?? '',
  };
}

function optionOf({
  type,
  id,
  title,
  description,
  carrier,
  earliestAt,
  latestAt,
  price,
}: FulfillmentOption): object {
  return {
    type,
    id,
    title,
    description,
    carrier,
    earliest_delivery_time: earliestAt && new Date(earliestAt).toISOString(),
    latest_delivery_time: latestAt && new Date(latestAt).toISOString(),
    totals: [{ type: 'total', display_text: title, amount: price }],
  };
}

function selectionsOf({ lines, selectedOptionId }: Quote): object[] {
  const selection = (type: string, optionId: string | undefined, digital: boolean): object[] => {
    const itemIds = lines.filter((line) => line.digital === digital).map((line) => line.id);
    return optionId && itemIds.length > 0
      ? [{ type, [type]: { option_id: optionId, item_ids: itemIds } }]
      : [];
  };
  return [
    ...selection('shipping', selectedOptionId, false),
    ...selection('digital', DIGITAL_OPTION_ID, true),
  ];
}

function totalsOf({ totals, selectedOptionId }: Quote): object[] {
  const entry = (type: string, text: string, amount: number): object => ({
    type,
    display_text: text,
    amount,
  });
  return [
    entry('items_base_amount', 'Items', totals.subtotal),
    entry('subtotal', 'Subtotal', totals.subtotal),
    ...(totals.discount > 0 ? [entry('discount', 'Discount', totals.discount)] : []),
    ...(selectedOptionId ? [entry('fulfillment', 'Shipping', totals.fulfillment)] : []),
    entry('tax', 'Tax', totals.tax),
    entry('total', 'Total', totals.total),
  ];
}

function linksOf({ links }: Shop): object[] {
  return [
    { type: 'terms_of_use', url: links.terms },
    { type: 'privacy_policy', url: links.privacy },
    ...(links.returns ? [{ type: 'return_policy', url: links.returns }] : []),
  ];
}

function authenticationMetadataOf({ network }: Challenge, shop: Shop, browser: Browser): object {
  const acquirer = shop.payments.acquirer ?? SANDBOX_ACQUIRER;
  return {
    channel: { type: 'browser', browser: { ...browser, javascript_enabled: false } },
    acquirer_details: {
      acquirer_bin: acquirer.bin,
      acquirer_country: acquirer.country,
      acquirer_merchant_id: acquirer.merchantId,
      merchant_name: shop.name,
    },
    // The schema requires one of these three, whatever the card.
    directory_server: { amex: 'american_express', mastercard: 'mastercard', visa: 'visa', other: 'visa' }[
      network
    ],
  };
}
