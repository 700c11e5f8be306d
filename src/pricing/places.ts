import { iso31661, iso31662 } from 'iso-3166';
import type { Address } from '../checkout/checkout.ts';

/** An address reduced to what tax and shipping rules match on, in ISO 3166 codes. */
export interface Place {
  country: string;
  region?: string;
  postcode?: string;
}

export type Destination = Place & Pick<Address, 'city' | 'lineOne' | 'lineTwo'>;

/** A country, or part of one. A postcode pattern is exact, or a prefix that ends in `*`. */
export interface Area {
  country: string;
  region?: string;
  postcodes?: string[];
}

const fold = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[^\p{L}\p{N}]/gu, '')
    .toUpperCase();

const COUNTRIES = new Map([
  ...iso31661.flatMap(({ alpha2, alpha3, name }) =>
    [alpha2, alpha3, name].map((as) => [fold(as), alpha2] as const),
  ),
  ['UNITEDSTATES', 'US'],
  ['UNITEDKINGDOM', 'GB'],
  ['UK', 'GB'],
]);

// The postal codes of the US armed forces are written as states, but ISO 3166-2 lacks them.
const MILITARY = ['US-AA', 'US-AE', 'US-AP'].map((code) => ({ code, name: code }));

const REGIONS = new Map(
  [...iso31662, ...MILITARY].flatMap(({ code, name }) => {
    const [country, region] = [code.slice(0, 2), code.slice(3)];
    return [name, code, region].map((as) => [`${country}:${fold(as)}`, region] as const);
  }),
);

/** `us`, `USA` and `United States` are all `US`. */
export function countryCode(text: string): string | undefined {
  return COUNTRIES.get(fold(text));
}

/** `ca`, `US-CA` and `California` are all `CA`, so that no spelling escapes a region's tax. */
export function regionCode(country: string, text: string): string | undefined {
  return REGIONS.get(`${country}:${fold(text)}`);
}

export function placeOf(address: Address | undefined): Place | undefined {
  const country = countryCode(address?.country ?? '');
  if (!address || !country) return undefined;
  const postcode = fold(address.postalCode ?? '') || undefined;
  return { country, region: regionCode(country, address.region ?? ''), postcode };
}

export function destinationOf(address: Address | undefined): Destination | undefined {
  const place = placeOf(address);
  return place && { ...place, city: address?.city, lineOne: address?.lineOne, lineTwo: address?.lineTwo };
}

/** Zero when the place is outside the area; otherwise higher for a narrower area. */
export function closeness(area: Area, place: Place): number {
  if (area.country !== place.country || (area.region && area.region !== place.region)) return 0;
  const base = area.region ? 2 : 1;
  if (!area.postcodes) return base;
  const matched = area.postcodes.filter((pattern) => matchesPostcode(pattern, place));
  return Math.max(0, ...matched.map((pattern) => base + 2 * fold(pattern).length));
}

export function isWithin(areas: readonly Area[], place: Place): boolean {
  return areas.some((area) => closeness(area, place) > 0);
}

function matchesPostcode(pattern: string, { country, postcode = '' }: Place): boolean {
  // The space matters in Britain, where PA2 0AB is not in PA20. It comes before the last three characters.
  if (country === 'GB' && pattern.endsWith('*')) {
    return postcode.replace(/\d[A-Z]{2}$/, ' $&').startsWith(pattern.slice(0, -1).toUpperCase());
  }
  if (pattern.endsWith('*')) return postcode.startsWith(fold(pattern));
  // A ZIP+4 code lies inside its five-digit one.
  return fold(pattern) === postcode || (country === 'US' && fold(pattern) === postcode.slice(0, 5));
}
