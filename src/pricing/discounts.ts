import type { DiscountCode } from '../config/pricing-schema.ts';
import { allocate, type Amount, scale, sum, WHOLE } from '../money/arithmetic.ts';
import type { AppliedDiscount, RejectedCode } from './quote.ts';

const REASONS: Record<RejectedCode['reason'], string> = {
  unknown: 'is not known',
  not_started: 'is not valid yet',
  expired: 'has expired',
  minimum_not_met: 'needs a larger subtotal',
  used_up: 'has been used up',
};

export interface CodeFacts {
  subtotal: Amount;
  usedUpCodes: ReadonlySet<string>;
  now: number;
}

export function findCode(offered: readonly DiscountCode[], spelling: string): DiscountCode | undefined {
  return offered.find(({ code }) => code.toUpperCase() === spelling.trim().toUpperCase());
}

/** Each code counts once, in any letter case, in the order sent. */
export function screenCodes(
  offered: readonly DiscountCode[],
  sent: readonly string[],
  facts: CodeFacts,
): { accepted: DiscountCode[]; rejected: RejectedCode[] } {
  const accepted = new Set<DiscountCode>();
  const rejected: RejectedCode[] = [];
  sent.forEach((code, index) => {
    const discount = findCode(offered, code);
    const reason = discount ? whyNot(discount, facts) : 'unknown';
    if (reason) rejected.push({ code, index, reason, text: `The code ${code} ${REASONS[reason]}.` });
    else if (discount) accepted.add(discount);
  });
  return { accepted: [...accepted], rejected };
}

function whyNot(discount: DiscountCode, facts: CodeFacts): RejectedCode['reason'] | undefined {
  if (facts.now < (discount.startsAt ?? -Infinity)) return 'not_started';
  if (facts.now >= (discount.endsAt ?? Infinity)) return 'expired';
  if (facts.usedUpCodes.has(discount.code)) return 'used_up';
  if (facts.subtotal < (discount.minimum ?? 0)) return 'minimum_not_met';
  return undefined;
}

/** Codes compound: each takes from what the ones before it left, and never takes a line below its floor. */
export function discountGoods(
  codes: readonly DiscountCode[],
  subtotals: readonly Amount[],
  floors: readonly Amount[] = [],
): AppliedDiscount[] {
  let left = [...subtotals];
  return codes.map((discount) => {
    const shares = sharesOf(
      discount,
      left,
      left.map((each, line) => each - (floors[line] ?? 0)),
    );
    left = left.map((each, line) => each - (shares[line] ?? 0));
    return {
      code: discount.code,
      title: discount.title ?? discount.code,
      type: discount.type,
      amount: total(shares),
      shares,
    };
  });
}

function sharesOf(discount: DiscountCode, left: Amount[], aboveFloor: Amount[]): Amount[] {
  if (discount.type === 'fixed') return allocate(Math.min(discount.amount, total(aboveFloor)), aboveFloor);
  const amount = discount.type === 'percent' ? scale(total(left), discount.percent, WHOLE) : 0;
  return allocate(amount, left).map((share, line) => Math.min(share, aboveFloor[line] ?? 0));
}

function total(amounts: readonly Amount[]): Amount {
  return sum(amounts, (each) => each);
}

/** The first free-shipping code takes the whole price of the selected option. */
export function discountShipping(discounts: readonly AppliedDiscount[], price: Amount): AppliedDiscount[] {
  const first = discounts.find((discount) => discount.type === 'free_shipping');
  return discounts.map((discount) => (discount === first ? { ...discount, amount: price } : discount));
}
