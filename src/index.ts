// What a shop's own code may import from the package.
export type { Address, Person } from './checkout/checkout.ts';
export type { Amount } from './money/arithmetic.ts';
export type * from './payments/provider.ts';
export { authorizationOf, OutcomeUnknown } from './payments/provider.ts';
export type { Destination } from './pricing/places.ts';
export type * from './systems/interfaces.ts';

export { ToolRefusal } from './agents/tools/tool.ts';
export { merchantContract, type MerchantSamples } from './backend-contract/merchant.ts';
export type { ContractRule } from './backend-contract/rule.ts';
export { storefrontContract, type StorefrontSamples } from './backend-contract/storefront.ts';
export type * from './merchant/backend.ts';
export { AlreadyDecided, StaleChange, UnknownListing, VariantRequired } from './merchant/backend.ts';
export type * as MerchantRecords from './merchant/records.ts';
export type * from './storefront/backend.ts';
export { MissingStep, NotOffered, SignInRequired, Unavailable } from './storefront/backend.ts';
export type { BackendFactory } from './storefront/factory.ts';
export type * as StorefrontRecords from './storefront/records.ts';
