import { z } from 'zod';
import { parseYaml } from '../config/yaml.ts';

export const ACTIONS = ['ALLOW', 'STEP_UP_AUTH', 'HOLD', 'BLOCK'] as const;
export const POLICY_NAMES = ['checkout', 'recovery'] as const;
const FIGURES = ['fraud', 'ltv', 'revenue'] as const;

export type Action = (typeof ACTIONS)[number];
export type PolicyName = (typeof POLICY_NAMES)[number];

/** No version of the `checkout` policy can allow a payment from this score up. */
export const NEAR_CERTAIN_FRAUD = 0.95;
export const VIP_ABOVE = 1000;
export const MAX_POLICY_LENGTH = 32_768;

/** What a policy reads. Amounts are in major units, and absent when unknown. */
export interface Figures {
  fraud: number;
  ltv?: number;
  revenue?: number;
}

function boundsOf(limit: z.ZodNumber): z.ZodType<Bounds> {
  const bound = limit.optional();
  return z
    .strictObject({ above: bound, atLeast: bound, below: bound, orUnknown: z.boolean().optional() })
    .refine(
      ({ above, atLeast, below }) => (above ?? atLeast ?? below) !== undefined,
      'Give above, atLeast or below',
    )
    .refine(
      ({ above = -1, atLeast = -1, below = Infinity }) => Math.max(above, atLeast) < below,
      'No value lies within these bounds',
    );
}

interface Bounds {
  above?: number;
  atLeast?: number;
  below?: number;
  orUnknown?: boolean;
}

const amountBounds = boundsOf(z.number().min(0)).optional();

export const rulesSchema = z.strictObject({
  rules: z
    .array(
      z.strictObject({
        when: z
          .strictObject({
            fraud: boundsOf(z.number().min(0).max(1, 'A fraud score runs from 0 to 1')).optional(),
            ltv: amountBounds,
            revenue: amountBounds,
          })
          .refine((when) => Object.keys(when).length > 0, 'Name fraud, ltv or revenue'),
        action: z.enum(ACTIONS),
      }),
    )
    .max(100),
  otherwise: z.enum(ACTIONS),
});

export type Rules = z.output<typeof rulesSchema>;
type Conditions = Rules['rules'][number]['when'];

export interface Policy extends Rules {
  name: PolicyName;
  version: number;
}

export interface Ruling {
  action: Action;
  /** The rule that decided, in words. */
  rule: string;
}

/** Reads a policy file, in YAML or JSON. */
export function parseRules(text: string): Rules {
  return parseYaml(text, 'The policy')(rulesSchema);
}

/** The first rule that matches decides. */
export function applyPolicy({ name, rules, otherwise }: Policy, figures: Figures): Ruling {
  const match = rules.find(({ when }) => FIGURES.every((figure) => isWithin(figures[figure], when[figure])));
  const action = match?.action ?? otherwise;
  if (name === 'checkout' && action === 'ALLOW' && figures.fraud >= NEAR_CERTAIN_FRAUD) {
    return { action: 'BLOCK', rule: 'near-certain fraud is never allowed' };
  }
  return { action, rule: match ? describe(match.when) : 'no rule matched' };
}

function isWithin(value: number | undefined, bounds: Bounds | undefined): boolean {
  if (!bounds) return true;
  const { above = -Infinity, atLeast = -Infinity, below = Infinity, orUnknown = false } = bounds;
  return value === undefined ? orUnknown : value > above && value >= atLeast && value < below;
}

function describe(when: Conditions): string {
  const signs = { above: '>', atLeast: '>=', below: '<' } as const;
  return FIGURES.flatMap((figure) =>
    (['above', 'atLeast', 'below'] as const).flatMap((side) => {
      const { [side]: limit, orUnknown } = when[figure] ?? {};
      return limit === undefined ? [] : `${figure} ${signs[side]} ${limit}${orUnknown ? ' or unknown' : ''}`;
    }),
  ).join(', ');
}

/** Version 1 of each policy. */
export function builtInPolicy(name: PolicyName, scale: number): Policy {
  const challengeVips = {
    when: { fraud: { above: 0.6 }, ltv: { above: VIP_ABOVE * scale } },
    action: 'STEP_UP_AUTH',
  } as const;
  const versions: Record<PolicyName, Rules> = {
    checkout: {
      rules: [
        { when: { fraud: { above: 0.85 } }, action: 'BLOCK' },
        challengeVips,
        { when: { fraud: { above: 0.6 } }, action: 'HOLD' },
        { when: { fraud: { atLeast: 0.4 } }, action: 'STEP_UP_AUTH' },
        { when: { fraud: { above: 0.3 }, revenue: { above: 2000 * scale } }, action: 'STEP_UP_AUTH' },
      ],
      otherwise: 'ALLOW',
    },
    recovery: {
      rules: [
        { when: { fraud: { above: 0.85 }, ltv: { below: 500 * scale, orUnknown: true } }, action: 'BLOCK' },
        challengeVips,
        { when: { fraud: { below: 0.4 }, revenue: { above: 200 * scale } }, action: 'ALLOW' },
      ],
      otherwise: 'HOLD',
    },
  };
  return { name, version: 1, ...versions[name] };
}
