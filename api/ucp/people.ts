import { z } from 'zod';
import { type Address, nameOf, type Person } from '../../src/checkout/checkout.ts';
import { text } from './fields.ts';
import type { Version } from './versions.ts';

export const ADDRESS_FIELDS: Record<keyof Address, string> = {
  name: 'first_name',
  company: 'extended_address',
  lineOne: 'street_address',
  lineTwo: 'extended_address',
  city: 'address_locality',
  region: 'address_region',
  postalCode: 'postal_code',
  country: 'address_country',
};

const named = z.object({ first_name: text, last_name: text, full_name: text, phone_number: text }).partial();

export const buyerSchema = named.extend({ email: z.email().max(256).optional() });

export const postalAddressSchema = named
  .extend({
    street_address: text,
    extended_address: text,
    address_locality: text,
    address_region: text,
    postal_code: text,
    address_country: text,
  })
  .partial();

export type PostalAddress = z.output<typeof postalAddressSchema>;

export function readPerson(given: z.output<typeof buyerSchema>): Person | undefined {
  const {
    first_name: firstName,
    last_name: lastName,
    full_name: fullName,
    phone_number: phone,
    email,
  } = given;
  const person = { firstName, lastName, fullName, phone, email };
  return Object.values(person).some(Boolean) ? person : undefined;
}

export function readAddress(given: PostalAddress): Address {
  return {
    name: nameOf(readPerson(given)),
    lineOne: given.street_address,
    lineTwo: given.extended_address,
    city: given.address_locality,
    region: given.address_region,
    postalCode: given.postal_code,
    country: given.address_country,
  };
}

export function personOf(person: Person, version: Version): object {
  const { firstName, lastName, fullName, phone, email } = person;
  const isOnlyWhole = !version.fullNames && !firstName && !lastName;
  return {
    first_name: isOnlyWhole ? fullName : firstName,
    last_name: lastName,
    full_name: version.fullNames ? fullName : undefined,
    email,
    phone_number: phone,
  };
}

/** The recipient's name is shown in its parts while it is still the name on the address. */
export function postalAddressOf(address: Address, version: Version, recipient: Person = {}): object {
  const { phone } = recipient;
  const person =
    address.name && address.name !== nameOf(recipient) ? { fullName: address.name, phone } : recipient;
  return {
    ...personOf({ ...person, email: undefined }, version),
    street_address: address.lineOne,
    extended_address: address.lineTwo,
    address_locality: address.city,
    address_region: address.region,
    postal_code: address.postalCode,
    address_country: address.country,
  };
}
