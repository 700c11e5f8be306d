import type { PricingRules } from '../config/pricing-schema.ts';
import { shippingByRules } from '../pricing/shipping.ts';
import { taxByRules } from '../pricing/tax.ts';
import type { BuiltInSystems } from './interfaces.ts';

/** The rules in shop.yaml, behind the interfaces that a shop's own systems have. */
export function builtInSystems({ shipping, tax }: PricingRules): BuiltInSystems {
  return {
    shipping: (question) => shippingByRules(shipping, question),
    tax: (question) => taxByRules(tax, question),
  };
}
