import { hashKey } from '../secrets/tokens.ts';
import type { Decision, Lane } from './decision.ts';
import { scoreOf } from './observations.ts';
import type { Action, Policy, PolicyName } from './policy.ts';

export const SPLIT = { production: 85, canary: 10, shadow: 5 };
export const MAX_FRAUD_RATE = 0.3;
export const MAX_ERROR_RATE = 0.05;

/** The canary's decisions so far. */
export interface Tally {
  samples: number;
  /** Let through, though production would have blocked it or it was later reported as fraud. */
  fraud: number;
  /** Stopped with no sign of fraud, though production would have let it through. */
  errors: number;
}

export interface Rollout {
  production: Policy;
  candidate?: { policy: Policy; since: number; tally: Tally };
  /** How the last candidate ended. */
  last?: { version: number; outcome: 'promoted' | 'rolled_back'; reason: string; at: number };
}

/** The same subject always lands in the same lane. */
export function laneOf(subject: string): Lane {
  const percentile = parseInt(hashKey(subject).slice(0, 8), 16) % 100;
  if (percentile < SPLIT.production) return 'production';
  return percentile < SPLIT.production + SPLIT.canary ? 'canary' : 'shadow';
}

export function tallyOf({ policy, action, rival, observations }: Decision): Tally {
  const production = rival?.action ?? action;
  const isNeedless =
    stops(policy, action) && !stops(policy, production) && scoreOf('fraud', observations) === 0;
  return {
    samples: 1,
    fraud: Number(production === 'BLOCK' && action !== 'BLOCK'),
    errors: Number(isNeedless),
  };
}

/** Adds to the candidate's tally, and rolls it back if that shows it to be bad. */
export function withTally(rollout: Rollout, more: Tally, enough: number, now: number): Rollout {
  const { candidate } = rollout;
  if (!candidate) return rollout;
  const samples = candidate.tally.samples + more.samples;
  const fraud = candidate.tally.fraud + more.fraud;
  const errors = candidate.tally.errors + more.errors;
  if (samples >= enough && fraud / samples > MAX_FRAUD_RATE) {
    return ended(rollout, 'rolled_back', `${fraud} of ${samples} canary decisions let fraud through`, now);
  }
  if (samples >= enough && errors / samples > MAX_ERROR_RATE) {
    return ended(
      rollout,
      'rolled_back',
      `${errors} of ${samples} canary decisions stopped a clean buyer`,
      now,
    );
  }
  return { ...rollout, candidate: { ...candidate, tally: { samples, fraud, errors } } };
}

export function ended(
  rollout: Rollout,
  outcome: 'promoted' | 'rolled_back',
  reason: string,
  at: number,
): Rollout {
  const policy = rollout.candidate?.policy;
  if (!policy) return rollout;
  const production = outcome === 'promoted' ? policy : rollout.production;
  return { production, last: { version: policy.version, outcome, reason, at } };
}

/** Under `recovery`, every action but one sends the message. */
function stops(policy: PolicyName, action: Action): boolean {
  return policy === 'checkout' ? action !== 'ALLOW' : action === 'BLOCK';
}
