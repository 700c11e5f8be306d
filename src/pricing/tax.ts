import type { TaxRate, TaxRules } from '../config/pricing-schema.ts';
import { type Amount, scale, WHOLE } from '../money/arithmetic.ts';
import type { TaxAnswer, TaxQuestion } from '../systems/interfaces.ts';
import { closeness, type Place } from './places.ts';
import type { Tax } from './quote.ts';

export const STANDARD_CLASS = 'standard';
export const EXEMPT_CLASS = 'exempt';

export function taxByRules(
  rules: TaxRules,
  { destination, lines, shipping }: TaxQuestion,
): TaxAnswer<Amount> {
  const standard = rateFor(rules, destination, STANDARD_CLASS);
  return {
    lines: lines.map(({ taxClass, amount }) => taxAt(rules, rateFor(rules, destination, taxClass), amount)),
    shipping: taxAt(rules, standard?.shipping ? standard : undefined, shipping),
  };
}

/** Says whether a tax comes on top of its price, or is inside it. */
export function asTax({ included }: TaxRules, amount: Amount = 0): Tax {
  return included ? { tax: 0, includedTax: amount } : { tax: amount, includedTax: 0 };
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

function taxAt({ included }: TaxRules, rate: TaxRate | undefined, amount: Amount): Amount {
  const percent = rate?.percent ?? 0;
  return scale(amount, percent, included ? WHOLE + percent : WHOLE);
}
