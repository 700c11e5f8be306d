import type { ShippingMethod } from '../config/pricing-schema.ts';
import type { Shop } from '../config/shop.ts';
import { formatMoney } from '../money/currency.ts';
import type { Policy } from './records.ts';

const MAX_POLICIES = 3;
/** Enough to take "returning" for "returns". */
const STEM_LENGTH = 5;

/** The best matches or, when no word matches, the first few: a model can tell that they do not answer. */
export function searchPolicies(shop: Shop, query: string): Policy[] {
  const wanted = [...stemsOf(query)];
  const scoreOf = ({ title, text }: Policy): number => {
    const [inTitle, inText] = [stemsOf(title), stemsOf(text)];
    return wanted.reduce(
      (score, stem) => score + 3 * Number(inTitle.has(stem)) + Number(inText.has(stem)),
      0,
    );
  };
  const scored = policiesOf(shop).map((policy) => ({ policy, score: scoreOf(policy) }));
  const matching = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  return (matching.length > 0 ? matching : scored).slice(0, MAX_POLICIES).map(({ policy }) => policy);
}

function stemsOf(text: string): Set<string> {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? [];
  return new Set(words.map((word) => word.slice(0, STEM_LENGTH)));
}

function policiesOf({ storefront, shipping, links, currency }: Shop): Policy[] {
  const linked = (title: string, url: string | undefined): Policy[] =>
    url ? [{ title, text: 'The full text is on the page at this link.', url }] : [];
  const methods = shipping.options.map((method) => describe(method, currency)).join(' ');
  return [
    ...storefront.policies,
    ...(methods ? [{ title: 'Shipping and delivery', text: methods }] : []),
    ...linked('Returns and refunds', links.returns),
    ...linked('Terms of sale', links.terms),
    ...linked('Privacy and personal data', links.privacy),
  ];
}

function describe({ title, to, days, bands, freeFrom }: ShippingMethod, currency: string): string {
  const lowest = formatMoney(Math.min(...bands.map(({ price }) => price)), currency);
  const terms = [
    bands.length > 1 ? `from ${lowest}` : lowest,
    freeFrom !== undefined && `free on orders from ${formatMoney(freeFrom, currency)}`,
    days && `${days[0]} to ${days[1]} days`,
    to && `in ${[...new Set(to.map(({ country }) => country))].join(', ')}`,
  ];
  return `${title}: ${terms.filter(Boolean).join(', ')}.`;
}
