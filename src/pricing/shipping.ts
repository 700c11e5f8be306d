import type { CheckoutRequest } from '../checkout/checkout.ts';
import type { ShippingMethod, ShippingRules } from '../config/pricing-schema.ts';
import type { Amount } from '../money/arithmetic.ts';
import type { ShippingAnswer, ShippingOffer, ShippingQuestion } from '../systems/interfaces.ts';
import { deliveryProblems } from './address-check.ts';
import { isWithin, placeOf } from './places.ts';
import type { FulfillmentOption, Problem } from './quote.ts';

const DAY_MS = 86_400_000;

export interface ShippingChoice {
  options: FulfillmentOption[];
  selected?: FulfillmentOption;
  problems: Problem[];
}

export function shippingByRules(rules: ShippingRules, parcel: ShippingQuestion): ShippingAnswer<Amount> {
  const place = parcel.destination;
  const reaches = (method: ShippingMethod): boolean =>
    method.type === 'pickup' ||
    (place !== undefined && !isWithin(rules.notServed, place) && (!method.to || isWithin(method.to, place)));
  return { options: rules.options.filter(reaches).flatMap((method) => offer(method, parcel) ?? []) };
}

export function chooseShipping(
  offered: ShippingAnswer<Amount>,
  request: CheckoutRequest,
  now: number,
): ShippingChoice {
  const place = placeOf(request.address);
  const options = offered.options
    .map(({ type = 'shipping', days, ...rest }): FulfillmentOption => ({
      ...rest,
      type,
      earliestAt: days && now + days[0] * DAY_MS,
      latestAt: days && now + days[1] * DAY_MS,
    }))
    .filter(({ type }) => place || type === 'pickup')
    .sort((a, b) => a.price - b.price);

  const wanted = request.fulfillmentOptionId;
  const selected = options.find((option) =>
    wanted === undefined ? request.preselectShipping && option.type === 'shipping' : option.id === wanted,
  );
  if (selected?.type === 'pickup') return { options, selected, problems: [] };

  const problems = deliveryProblems(request);
  if (place && !selected) problems.push(whyNoneIsSelected(options, wanted));
  return { options, selected, problems };
}

function offer(method: ShippingMethod, parcel: ShippingQuestion): ShippingOffer<Amount> | undefined {
  const band = method.bands.find(
    ({ upToGrams = Infinity, upToValue = Infinity }) =>
      parcel.weightGrams <= upToGrams && parcel.value <= upToValue,
  );
  if (!band) return undefined;
  const { id, type, title, description, carrier, location, days, freeFrom = Infinity } = method;
  const price = parcel.value >= freeFrom ? 0 : band.price;
  return { id, type, title, description, carrier, location, days, price };
}

function whyNoneIsSelected(options: FulfillmentOption[], wanted: string | undefined): Problem {
  if (options.every((option) => option.type === 'pickup')) {
    return {
      code: 'not_served',
      subject: { field: 'address' },
      text: 'These items cannot be sent to this address.',
    };
  }
  const subject = { field: 'fulfillmentOption' } as const;
  const choose = `Choose one of: ${options.map((option) => option.id).join(', ')}.`;
  return wanted === undefined
    ? { code: 'missing', subject, text: `A fulfillment option is needed. ${choose}` }
    : { code: 'invalid', subject, text: `That fulfillment option is not offered here. ${choose}` };
}
