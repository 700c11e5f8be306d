import type { Amount } from '../money/arithmetic.ts';
import { formatMoney } from '../money/currency.ts';
import type { Facts } from './facts.ts';
import { type Currency, inMajorUnits, scaleOf } from './scale.ts';

export type AgentName = 'fraud' | 'revenue' | 'experience';

/** Each state of affairs, and the agent that weighs it. */
export const STATES = {
  velocity: 'fraud',
  mismatch: 'fraud',
  warnings: 'fraud',
  value: 'revenue',
  friction: 'experience',
} as const satisfies Record<string, AgentName>;

export interface Observation {
  name: string;
  state: keyof typeof STATES;
  /** The agent's score if it saw this and nothing else. */
  strength: number;
  text: string;
}

type Steps = [from: number, strength: number][];

// A buyer who tries every card in a wallet stays below these. Purchases that succeed count for nothing.
const DECLINED_CARDS: Steps = [
  [12, 0.95],
  [8, 0.5],
  [6, 0.1],
];
const BUYERS_OF_A_CARD: Steps = [
  [8, 0.7],
  [4, 0.45],
];
const PROVIDER_RISK = { normal: 0, elevated: 0.7, highest: 0.95 };
// ACP's own example request says `manual_review`, so that alone must stop nobody.
const AGENT_ADVICE = { authorized: 0, manual_review: 0.3, blocked: 0.9 };
const EVENTS = { payment_failed: 0.3, cart_abandonment: 0.2, fraud_detected: 0, vip_risk: 0.8 };

/** What stands out in the facts. */
export function observe(facts: Facts, shop: Currency): Observation[] {
  const observations: Observation[] = [];
  const note = (
    state: Observation['state'],
    name: string,
    strength: number | false | undefined,
    text: string,
  ): void => {
    if (strength) observations.push({ name, state, strength: rounded(strength), text });
  };
  const {
    declines = {},
    reportedAsFraud = [],
    providerRisk,
    agentAdvice,
    event,
    churn,
    recentFailures,
  } = facts;

  // One burst shows under all three, and counts once.
  const { card: buyers = 0, ...others } = declines;
  const [subject, cards] = Object.entries(others).sort(([, a], [, b]) => b - a)[0] ?? ['', 0];
  note(
    'velocity',
    'declined_cards',
    stepOf(DECLINED_CARDS, cards),
    `${cards} different cards were declined for this ${subject} within an hour`,
  );
  note(
    'velocity',
    'shared_card',
    stepOf(BUYERS_OF_A_CARD, buyers),
    `This card was declined for ${buyers} buyers within an hour`,
  );
  note(
    'mismatch',
    'billed_abroad',
    facts.isBilledAbroad && 0.2,
    'The billing country is not the delivery country',
  );
  note(
    'mismatch',
    'card_from_abroad',
    facts.isCardFromAbroad && 0.15,
    'The card was issued in another country',
  );
  note(
    'warnings',
    'provider_risk',
    providerRisk && PROVIDER_RISK[providerRisk],
    `The PSP rates the risk as ${providerRisk}`,
  );
  note(
    'warnings',
    'agent_advice',
    agentAdvice && AGENT_ADVICE[agentAdvice],
    `The agent's risk signal says ${agentAdvice}`,
  );
  note(
    'warnings',
    'fraud_report',
    reportedAsFraud.length > 0 && 0.9,
    `Fraud was reported for this ${reportedAsFraud.join(' and ')}`,
  );
  note(
    'warnings',
    'reported_score',
    facts.reportedScore,
    `The event came with a fraud score of ${facts.reportedScore}`,
  );

  const noteAmount = (name: string, amount: Amount | undefined, large: number, text: string): void => {
    if (amount === undefined) return;
    const share = Math.min(1, inMajorUnits(amount, shop.currency) / scaleOf(shop) / large);
    note('value', name, share / 2, `${text} ${formatMoney(amount, shop.currency)}`);
  };
  noteAmount('order_value', facts.revenue, 1000, 'The purchase comes to');
  noteAmount('lifetime_value', facts.ltv, 5000, 'The customer has spent');

  note('friction', 'event', event && EVENTS[event], `The event is ${event}`);
  note('friction', 'churn', churn, `Loomi puts the risk of churn at ${churn}`);
  note(
    'friction',
    'recent_failures',
    recentFailures && Math.min(0.5, recentFailures / 10),
    `Loomi lists ${recentFailures} recent failures to buy`,
  );
  return observations;
}

/** Observations combine as independent chances, so that a score never passes 1 and each one adds to it. */
export function scoreOf(agent: AgentName, observations: readonly Observation[]): number {
  const own = observations.filter(({ state }) => STATES[state] === agent);
  return rounded(1 - own.reduce((rest, { strength }) => rest * (1 - strength), 1));
}

/** Six decimals, so that a score on a threshold is on it. */
export function rounded(value: number): number {
  return Math.round(value * 1e6) / 1e6;
}

function stepOf(steps: Steps, count: number): number | undefined {
  return steps.find(([from]) => count >= from)?.[1];
}
