import type { Address, CheckoutRequest } from '../checkout/checkout.ts';
import { nameOf } from '../checkout/checkout.ts';
import { type Area, placeOf } from './places.ts';
import type { Problem } from './quote.ts';

type AddressField = 'address' | 'billingAddress';

const WORDS: Partial<Record<keyof Address, string>> = {
  name: "the recipient's name",
  lineOne: 'a street',
  city: 'a city',
  region: 'a state or region',
  postalCode: 'a postal code',
  country: 'a country',
};

/** Whatever the shop's rules match on must be there and be recognised, or a rule would be missed in silence. */
export function placeProblems(field: AddressField, address: Address, ruleAreas: readonly Area[]): Problem[] {
  const place = placeOf(address);
  if (!place) return [faultIn(field, address, 'country')];
  const areas = ruleAreas.filter((area) => area.country === place.country);
  return [
    ...(!place.region && areas.some((area) => area.region) ? [faultIn(field, address, 'region')] : []),
    ...(!place.postcode && areas.some((area) => area.postcodes)
      ? [faultIn(field, address, 'postalCode')]
      : []),
  ];
}

/** What a carrier needs beyond the place. */
export function deliveryProblems({ address, recipient, buyer }: CheckoutRequest): Problem[] {
  if (!address)
    return [{ code: 'missing', subject: { field: 'address' }, text: 'A shipping address is needed.' }];
  const named = { ...address, name: address.name ?? nameOf(recipient) ?? nameOf(buyer) };
  return (['name', 'lineOne', 'city'] as const)
    .filter((part) => !named[part]?.trim())
    .map((part) => faultIn('address', named, part));
}

export function faultIn(field: AddressField, address: Address, part: keyof Address): Problem {
  const subject = { field, part };
  return address[part]?.trim()
    ? {
        code: 'invalid',
        subject,
        text: `The address needs ${WORDS[part]} that exists; use its ISO 3166 code.`,
      }
    : { code: 'missing', subject, text: `The address needs ${WORDS[part]}.` };
}
