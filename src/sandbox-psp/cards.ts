import type { CardFacts, Challenge, Decline } from '../payments/provider.ts';
import { deriveId } from '../secrets/tokens.ts';

/** What a card's issuer will say. The vault keeps this in place of the number. */
export type Verdict =
  | { kind: 'approve' }
  | { kind: 'challenge'; network: Challenge['network'] }
  | { kind: 'decline'; decline: Decline };

const TEST_CARDS = new Map<string, Verdict>([
  ['4000000000003220', { kind: 'challenge', network: 'visa' }],
  ['4000000000000002', declines('card_declined', 'The issuer declined the card')],
  ['4000000000009995', declines('insufficient_funds', 'The card has insufficient funds')],
  ['4000000000000069', declines('card_expired', 'The issuer says that the card has expired')],
]);

/** Cards that the issuer approves, with something for a risk policy to notice. */
const NOTABLE_CARDS = new Map<string, CardFacts>([
  ['4000000000009235', { providerRisk: 'elevated' }],
  ['4000000000004954', { providerRisk: 'highest' }],
  ['4000000760000002', { country: 'BR' }],
]);

export function factsOf(key: string, number: string): CardFacts {
  return { fingerprint: deriveId(key, 'card', number), providerRisk: 'normal', ...NOTABLE_CARDS.get(number) };
}

export function verdictFor(number: string): Verdict {
  if (number.startsWith('4242') || NOTABLE_CARDS.has(number)) return { kind: 'approve' };
  return TEST_CARDS.get(number) ?? declines('card_declined', 'The sandbox approves only its test cards');
}

export function isCardNumber(number: string): boolean {
  if (!/^\d{12,19}$/.test(number)) return false;
  const luhnSum = [...number]
    .reverse()
    .map((digit, index) => Number(digit) * (index % 2 === 0 ? 1 : 2))
    .reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0);
  return luhnSum % 10 === 0;
}

function declines(code: Decline['code'], detail: string): Verdict {
  return { kind: 'decline', decline: { code, detail } };
}
