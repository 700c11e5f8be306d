import { sum } from '../money/arithmetic.ts';
import type { Facts } from './facts.ts';
import { type AgentName, type Observation, rounded, scoreOf } from './observations.ts';
import type { Action } from './policy.ts';

export interface Opinion {
  agent: AgentName;
  score: number;
  /** Advice for the reader. The policy decides. */
  action: Action;
  /** How much the agent had to go on: from 0.5 with none of its facts known to 1 with all. */
  confidence: number;
}

interface RiskAgent {
  weight: number;
  reads: (keyof Facts)[];
  advise(score: number): Action;
}

/** None reads another's opinion. */
export const RISK_AGENTS: Record<AgentName, RiskAgent> = {
  fraud: {
    weight: 0.62,
    reads: [
      'declines',
      'reportedAsFraud',
      'isBilledAbroad',
      'isCardFromAbroad',
      'providerRisk',
      'agentAdvice',
    ],
    advise: (score) => (score > 0.7 ? 'BLOCK' : score >= 0.4 ? 'STEP_UP_AUTH' : 'ALLOW'),
  },
  revenue: {
    weight: 0.23,
    reads: ['revenue', 'ltv'],
    advise: (score) => (score > 0 ? 'ALLOW' : 'HOLD'),
  },
  experience: {
    weight: 0.15,
    reads: ['orders', 'churn', 'recentFailures'],
    // A customer who is about to leave should get a person's attention.
    advise: (score) => (score >= 0.8 ? 'HOLD' : 'ALLOW'),
  },
};

export function consult(facts: Facts, observations: readonly Observation[]): Opinion[] {
  return (Object.entries(RISK_AGENTS) as [AgentName, RiskAgent][]).map(([agent, definition]) => {
    const score = scoreOf(agent, observations);
    const known = definition.reads.filter((name) => facts[name] !== undefined).length;
    const confidence = rounded(0.5 + known / definition.reads.length / 2);
    return { agent, score, action: definition.advise(score), confidence };
  });
}

export function shareOfConfidence({ agent, confidence }: Opinion): number {
  return rounded(RISK_AGENTS[agent].weight * confidence);
}

export function confidenceOf(opinions: readonly Opinion[]): number {
  return rounded(sum(opinions, shareOfConfidence));
}
