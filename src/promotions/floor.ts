import type { Sellable } from '../catalog/product.ts';
import type { PricingRules } from '../config/pricing-schema.ts';
import { type Amount, WHOLE } from '../money/arithmetic.ts';
import { EXEMPT_CLASS, STANDARD_CLASS } from '../pricing/tax.ts';

/** Every promotion there can be, in percent. */
export const LADDER = [0, 5, 10, 15] as const;

type Rules = Pick<PricingRules, 'promotions' | 'tax'>;
type Costed = Pick<Sellable, 'cost' | 'taxClass' | 'tags'>;

export function hasTag({ tags = [] }: Pick<Sellable, 'tags'>, wanted: string): boolean {
  return tags.some((tag) => tag.trim().toLowerCase() === wanted);
}

/** A cost of zero counts as unknown, since that is how many exports write an empty cell. */
export function isPromotable({ promotions }: Rules, product: Costed): boolean {
  const { enabled, tags } = promotions;
  return enabled && !!product.cost && (tags?.some((tag) => hasTag(product, tag)) ?? true);
}

/** The least that a unit may sell for: cost / (1 − margin), rounded up, plus any tax that prices include. */
export function floorOf({ promotions, tax }: Rules, { cost, taxClass }: Costed): Amount {
  if (!cost) return Infinity;
  // The highest rate that could apply, so that a floor holds for every address.
  const rates = tax.included && taxClass !== EXEMPT_CLASS ? tax.rates : [];
  const highest = rates
    .filter((rate) => rate.class === taxClass || rate.class === STANDARD_CLASS)
    .reduce((most, rate) => Math.max(most, rate.percent), 0);
  const net = divideUp(BigInt(cost) * BigInt(WHOLE), WHOLE - promotions.margin);
  return Number(divideUp(net * BigInt(WHOLE + highest), WHOLE));
}

export function allowedPercents(rules: Rules, product: Costed, unitPrice: Amount): number[] {
  const floor = floorOf(rules, product);
  return LADDER.filter(
    (percent) =>
      percent === 0 ||
      (percent <= rules.promotions.maxPercent && unitPrice - percentOf(unitPrice, percent) >= floor),
  );
}

/**
 * What an offer takes off one unit, and the least that codes must leave of it.
 * Pricing trusts no offer: one that is not allowed counts as the next one down that is.
 */
export function unitTerms(
  rules: Rules,
  product: Costed,
  unitPrice: Amount,
  offered = 0,
): { promotion: Amount; floor: Amount } {
  if (!product.cost || !(offered > 0 || isPromotable(rules, product))) return { promotion: 0, floor: 0 };
  const percent = allowedPercents(rules, product, unitPrice).findLast((allowed) => allowed <= offered) ?? 0;
  return { promotion: percentOf(unitPrice, percent), floor: Math.min(unitPrice, floorOf(rules, product)) };
}

function percentOf(amount: Amount, percent: number): Amount {
  return Math.floor((amount * percent) / 100);
}

function divideUp(dividend: bigint, divisor: number): bigint {
  return (dividend + BigInt(divisor) - 1n) / BigInt(divisor);
}
