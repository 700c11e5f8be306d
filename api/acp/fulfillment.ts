import { type Address, type Checkout, nameOf } from '../../src/checkout/checkout.ts';
import { DIGITAL_OPTION_ID, type FulfillmentOption, type Quote } from '../../src/pricing/quote.ts';
import { timeOf } from '../admin/route.ts';
import { total } from './lines.ts';
import type { Version } from './versions.ts';

/** The session's fields that say where the goods go, and how. */
export function fulfillmentOf({ request, quote }: Checkout, version: Version): object {
  const { recipient } = request;
  const address = request.address && addressOf(request.address, version, recipient?.phone);
  const details = (recipient ?? address) && {
    name: nameOf(recipient),
    phone_number: recipient?.phone,
    email: recipient?.email,
    address,
  };
  const options = optionsIn(quote, version);
  return {
    [version.addressField]: version.addressField === 'fulfillment_address' ? address : details,
    fulfillment_options: options.map((option) => optionOf(option, version)),
    ...selectionOf(quote, options, version),
  };
}

export function addressOf(address: Address, { addressAdditions }: Version, phone?: string): object {
  return {
    name: address.name ?? '',
    company: addressAdditions.includes('company') ? address.company : undefined,
    line_one: address.lineOne ?? '',
    line_two: address.lineTwo,
    city: address.city ?? '',
    state: address.region ?? '',
    country: address.country ?? '',
    postal_code: address.postalCode ?? '',
    phone_number: addressAdditions.includes('phone_number') ? phone : undefined,
  };
}

/** A type that a version lacks is left out. If it is the one being paid for, it shows as shipping. */
function optionsIn({ options, selectedOptionId }: Quote, { fulfillmentTypes }: Version): FulfillmentOption[] {
  return options.flatMap((option) => {
    if (fulfillmentTypes.includes(option.type)) return option;
    return option.id === selectedOptionId ? { ...option, type: 'shipping' as const } : [];
  });
}

/** An option's price is before tax. Tax on the selected one is counted once, in the session's totals. */
function optionOf(option: FulfillmentOption, version: Version): object {
  const { type, id, title, description, price } = option;
  const amounts =
    version.optionAmounts === 'totals'
      ? { description, totals: [total('total', price, title)] }
      : { subtitle: description, subtotal: price, tax: 0, total: price };
  return { type, id, title, ...arrivalOf(option, version), ...amounts };
}

function arrivalOf({ type, carrier, location = {}, ...option }: FulfillmentOption, version: Version): object {
  const [start, end] = [timeOf(option.earliestAt), timeOf(option.latestAt)];
  switch (type) {
    case 'shipping':
      return { carrier, earliest_delivery_time: start, latest_delivery_time: end };
    case 'pickup':
      return { location: { name: location.name, address: addressOf(location, version) }, ready_by: end };
    case 'local_delivery':
      return { delivery_window: start && { start, end } };
    case 'digital':
      return {};
  }
}

function selectionOf(quote: Quote, options: FulfillmentOption[], { selection }: Version): object {
  const { lines, selectedOptionId } = quote;
  if (selection === 'id') {
    const isAllDigital = lines.length > 0 && lines.every((line) => line.digital);
    return { fulfillment_option_id: isAllDigital ? DIGITAL_OPTION_ID : selectedOptionId };
  }
  const chosen = options.filter(({ id, type }) => id === selectedOptionId || type === 'digital');
  return {
    selected_fulfillment_options: chosen.map(({ id, type }) => {
      const served = lines.filter((line) => line.digital === (type === 'digital'));
      const choice = { option_id: id, item_ids: served.map((line) => line.id) };
      return selection === 'flat' ? { type, ...choice } : { type, [type]: choice };
    }),
  };
}
