import type { Checkout } from '../../src/checkout/checkout.ts';
import type { Shop } from '../../src/config/shop.ts';
import { WHOLE } from '../../src/money/arithmetic.ts';
import { findCode } from '../../src/pricing/discounts.ts';
import type { RejectedCode } from '../../src/pricing/quote.ts';

export const DISCOUNT_EXTENSION = {
  name: 'discount',
  extends: [
    '$.CheckoutSessionCreateRequest.discounts',
    '$.CheckoutSessionUpdateRequest.discounts',
    '$.CheckoutSession.discounts',
  ],
};

export const REJECTION_CODES: Record<RejectedCode['reason'], string> = {
  unknown: 'discount_code_invalid',
  not_started: 'discount_code_invalid',
  expired: 'discount_code_expired',
  minimum_not_met: 'discount_code_minimum_not_met',
  used_up: 'discount_code_usage_limit_reached',
};

export function discountsOf({ request, quote }: Checkout, shop: Shop): object | undefined {
  if (!request.discountCodes) return undefined;
  return {
    codes: request.discountCodes,
    applied: quote.discounts.map(({ code, title, type, amount }, index) => ({
      id: `di_${index + 1}`,
      code,
      coupon: { id: code, name: title, ...termsOf(code, shop) },
      amount,
      priority: index + 1,
      // Allocations to lines would make it a discount on items, which the lines would then have to show.
      allocations: type === 'free_shipping' ? [{ path: '$.totals.shipping', amount }] : undefined,
    })),
    rejected: quote.rejectedCodes.map(({ code, reason, text }) => ({
      code,
      reason: REJECTION_CODES[reason],
      message: text,
    })),
  };
}

function termsOf(code: string, { discounts, currency }: Shop): object {
  const terms = findCode(discounts, code);
  if (terms?.type === 'percent') return { percent_off: (terms.percent * 100) / WHOLE };
  return terms?.type === 'fixed' ? { amount_off: terms.amount, currency: currency.toLowerCase() } : {};
}
