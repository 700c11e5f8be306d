import { type Address, type CheckoutRequest, emailOf } from '../checkout/checkout.ts';
import type { Amount } from '../money/arithmetic.ts';
import type { CardFacts } from '../payments/provider.ts';
import { deriveId } from '../secrets/tokens.ts';

export const EVENT_TYPES = ['payment_failed', 'cart_abandonment', 'fraud_detected', 'vip_risk'] as const;
export type EventType = (typeof EVENT_TYPES)[number];

export type SubjectKind = 'buyer' | 'address' | 'checkout' | 'card';

/** Keyed digests, which stand for people and cards in everything that risk stores. */
export type Subjects = Partial<Record<SubjectKind, string>>;

/** What Loomi Connect said of a customer. */
export interface Profile {
  ltv?: Amount;
  /** From 0 to 1. */
  churn?: number;
  tier?: string;
  recentFailures?: number;
  conversionRate?: number;
}

/** All that a decision rests on. It holds no personal data, and whatever is absent is unknown. */
export interface Facts extends Profile, Pick<CardFacts, 'providerRisk' | 'agentAdvice'> {
  revenue?: Amount;
  orders?: number;
  /** How many different cards were declined lately, for each subject. For a card, how many buyers. */
  declines?: Partial<Record<SubjectKind, number>>;
  reportedAsFraud?: SubjectKind[];
  isBilledAbroad?: boolean;
  isCardFromAbroad?: boolean;
  event?: EventType;
  /** The score that came with an event. */
  reportedScore?: number;
  recoveryWantsChallenge?: boolean;
}

export function buyerKey(secret: string, email: string): string {
  return deriveId(secret, 'buyer', email.trim().toLowerCase());
}

export function checkoutKey(checkoutId: string): string {
  return `checkout_${checkoutId}`;
}

export function cardKey(secret: string, card: CardFacts | undefined): string | undefined {
  return card?.fingerprint && deriveId(secret, 'card', card.fingerprint);
}

export function subjectsOf(secret: string, checkoutId: string, request: CheckoutRequest): Subjects {
  const email = emailOf(request);
  const {
    lineOne,
    lineTwo = '',
    postalCode = '',
    country = '',
  } = request.address ?? request.billingAddress ?? {};
  const place =
    lineOne &&
    [lineOne, lineTwo, postalCode, country]
      .join('')
      .toLowerCase()
      .replace(/[\s\p{P}]/gu, '');
  return {
    buyer: email ? buyerKey(secret, email) : undefined,
    address: place ? deriveId(secret, 'address', place) : undefined,
    checkout: checkoutKey(checkoutId),
  };
}

export function purchaseFacts({ address, billingAddress }: CheckoutRequest, revenue: Amount): Facts {
  return { revenue, isBilledAbroad: isAbroad(billingAddress?.country, address) };
}

export function cardFacts({ address, billingAddress }: CheckoutRequest, card: CardFacts = {}): Facts {
  const { providerRisk, agentAdvice, country } = card;
  return { providerRisk, agentAdvice, isCardFromAbroad: isAbroad(country, address ?? billingAddress) };
}

function isAbroad(country: string | undefined, home: Address | undefined): boolean | undefined {
  return country && home?.country ? country.toUpperCase() !== home.country.toUpperCase() : undefined;
}
