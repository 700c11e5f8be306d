import type { Trace } from '../agents/traces/trace.ts';
import type { Opinion } from './agents.ts';
import type { Facts, Subjects } from './facts.ts';
import { type Observation, scoreOf } from './observations.ts';
import { type Action, applyPolicy, type Policy, type PolicyName, type Ruling } from './policy.ts';
import { inMajorUnits } from './scale.ts';

/** `payment` is before the PSP is asked, and `card` after, if what it tells of the card changes the score. */
export const STAGES = ['payment', 'card', 'event'] as const;
export const LANES = ['production', 'canary', 'shadow'] as const;

export type Lane = (typeof LANES)[number];

export interface Decision extends Ruling {
  id: string;
  at: number;
  stage: (typeof STAGES)[number];
  checkoutId?: string;
  subjects: Subjects;
  facts: Facts;
  observations: Observation[];
  opinions: Opinion[];
  policy: PolicyName;
  version: number;
  lane: Lane;
  /** The version that did not act: the candidate in the shadow lane, production in the canary lane. */
  rival?: { version: number; action: Action };
  /** Milliseconds. */
  latency: { context: number; agents: number; policy: number };
  anomalies: string[];
  /** Written afterwards, when an operator asks. Nothing reads it to decide. */
  explanation?: Pick<Trace, 'id' | 'path' | 'usage' | 'latencyMs'> & { text: string };
}

/** What a policy makes of a decision's grounds. Live decisions, backtests and what-ifs all come through here. */
export function ruleOn(
  policy: Policy,
  { facts, observations }: Pick<Decision, 'facts' | 'observations'>,
  currency: string,
): Ruling {
  const [ltv, revenue] = [facts.ltv, facts.revenue].map((amount) => amount && inMajorUnits(amount, currency));
  const ruling = applyPolicy(policy, { fraud: scoreOf('fraud', observations), ltv, revenue });
  return policy.name === 'checkout' && facts.recoveryWantsChallenge && ruling.action === 'ALLOW'
    ? { action: 'STEP_UP_AUTH', rule: 'the recovery of this checkout asked for 3DS' }
    : ruling;
}

/** One line, with no personal data. */
export function decisionText({ action, policy, version, rule, observations }: Decision): string {
  return `${action} by ${policy} v${version} (${rule}), at a fraud score of ${scoreOf('fraud', observations)}`;
}
