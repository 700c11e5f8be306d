import type { TaxRate, TaxRules } from '../config/pricing-schema.ts';
import { type Amount, scale, WHOLE } from '../money/arithmetic.ts';
import { closeness, type Place } from './places.ts';
import type { Tax } from './quote.ts';

export const STANDARD_CLASS = 'standard';
export const EXEMPT_CLASS = 'exempt';

export function taxOnGoods(rules: TaxRules, place: Place | undefined, taxClass: string, amount: Amount): Tax {
  return taxAt(rules, rateFor(rules, place, taxClass), amount);
}

export function taxOnShipping(rules: TaxRules, place: Place | undefined, amount: Amount): Tax {
  const rate = rateFor(rules, place, STANDARD_CLASS);
  return taxAt(rules, rate?.shipping ? rate : undefined, amount);
}

/** The narrowest area wins. A class with no rate of its own there pays the standard one. */
function rateFor(rules: TaxRules, place: Place | undefined, taxClass: string): TaxRate | undefined {
  if (!place || taxClass === EXEMPT_CLASS) return undefined;
  const narrowest = (wanted: string): TaxRate | undefined =>
    rules.rates
      .filter((rate) => rate.class === wanted && closeness(rate, place) > 0)
      .sort((a, b) => closeness(b, place) - closeness(a, place))[0];
  return narrowest(taxClass) ?? narrowest(STANDARD_CLASS);
}

function taxAt({ included }: TaxRules, rate: TaxRate | undefined, amount: Amount): Tax {
  const percent = rate?.percent ?? 0;
  return included
    ? { tax: 0, includedTax: scale(amount, percent, WHOLE + percent) }
    : { tax: scale(amount, percent, WHOLE), includedTax: 0 };
}
