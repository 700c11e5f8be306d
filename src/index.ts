// What a shop's own code may import from the package.
export type { Address, Person } from './checkout/checkout.ts';
export type { Amount } from './money/arithmetic.ts';
export type * from './payments/provider.ts';
export { authorizationOf, OutcomeUnknown } from './payments/provider.ts';
export type { Destination } from './pricing/places.ts';
export type * from './systems/interfaces.ts';
