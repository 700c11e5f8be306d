import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { stringify } from 'yaml';
import { confidenceOf, consult } from '../../src/risk/agents.ts';
import { ruleOn } from '../../src/risk/decision.ts';
import { EVENT_TYPES } from '../../src/risk/facts.ts';
import { graphOf, topDrivers } from '../../src/risk/graph.ts';
import { observe, scoreOf } from '../../src/risk/observations.ts';
import { ACTIONS, applyPolicy, builtInPolicy, parseRules } from '../../src/risk/policy.ts';
import { laneOf, withTally } from '../../src/risk/rollout.ts';
import { scaleOf } from '../../src/risk/scale.ts';

const USD = { currency: 'USD', risk: {} };
const [checkout, recovery] = [builtInPolicy('checkout', 1), builtInPolicy('recovery', 1)];
const holds = (property) => fc.assert(property, { seed: 8, numRuns: 500 });

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const score = fc.nat(1000).map((thousandths) => thousandths / 1000);
const majorUnits = fc.oneof(
  fc.nat(500_000).map((cents) => cents / 100),
  fc.constantFrom(200, 500, 1000),
);
const figures = fc.record({ fraud: score, ltv: maybe(majorUnits), revenue: maybe(majorUnits) });
const action = fc.constantFrom(...ACTIONS);
const bounds = (limit) =>
  fc
    .tuple(fc.constantFrom('above', 'atLeast', 'below'), limit.filter(Boolean))
    .map(([side, at]) => ({ [side]: at }));
const when = fc.record(
  { fraud: bounds(score), ltv: bounds(majorUnits), revenue: bounds(majorUnits) },
  { requiredKeys: ['fraud'] },
);
const rules = fc.record({
  rules: fc.array(fc.record({ when, action }), { maxLength: 6 }),
  otherwise: action,
});
const facts = fc.record(
  {
    revenue: fc.nat(1e6),
    ltv: fc.nat(1e6),
    orders: fc.nat(50),
    churn: score,
    recentFailures: fc.nat(10),
    declines: fc.record({ buyer: fc.nat(14), address: fc.nat(14), card: fc.nat(10) }),
    reportedAsFraud: fc.subarray(['buyer', 'card']),
    isBilledAbroad: fc.boolean(),
    isCardFromAbroad: fc.boolean(),
    providerRisk: fc.constantFrom('normal', 'elevated', 'highest'),
    agentAdvice: fc.constantFrom('authorized', 'manual_review', 'blocked'),
    event: fc.constantFrom(...EVENT_TYPES),
    reportedScore: score,
  },
  { requiredKeys: [] },
);

function decisionOn(given, shop = USD) {
  const observations = observe(given, shop);
  const policy = builtInPolicy('checkout', scaleOf(shop));
  return {
    observations,
    opinions: consult(given, observations),
    ...ruleOn(policy, { facts: given, observations }, shop.currency),
  };
}

describe('policies', () => {
  test('`recovery` is its four rules, in order', () => {
    const byHand = ({ fraud, ltv, revenue }) => {
      if (fraud > 0.85 && ltv < 500) return 'BLOCK';
      if (fraud > 0.6 && ltv > 1000) return 'STEP_UP_AUTH';
      return fraud < 0.4 && revenue > 200 ? 'ALLOW' : 'HOLD';
    };
    const known = fc.record({ fraud: score, ltv: majorUnits, revenue: majorUnits });
    holds(fc.property(known, (given) => applyPolicy(recovery, given).action === byHand(given)));
  });

  test('`checkout` allows a clean order of any size, and never eases as fraud rises', () => {
    const strictness = (given) => ACTIONS.indexOf(applyPolicy(checkout, given).action);
    holds(fc.property(figures, (given) => applyPolicy(checkout, { ...given, fraud: 0 }).action === 'ALLOW'));
    holds(
      fc.property(
        figures,
        score,
        (given, fraud) => strictness({ ...given, fraud: Math.max(fraud, given.fraud) }) >= strictness(given),
      ),
    );
  });

  test('no version of `checkout` allows near-certain fraud', () => {
    holds(
      fc.property(rules, figures, fc.constantFrom(0.95, 0.99, 1), (version, given, fraud) => {
        expect(applyPolicy({ ...checkout, ...version }, { ...given, fraud }).action).not.toBe('ALLOW');
      }),
    );
  });

  test('thresholds follow the currency', () => {
    const doubtful = { isBilledAbroad: true, isCardFromAbroad: true };
    const actionFor = (currency, revenue) =>
      decisionOn({ ...doubtful, revenue }, { ...USD, currency }).action;
    expect([actionFor('USD', 200_000), actionFor('USD', 200_001)]).toEqual(['ALLOW', 'STEP_UP_AUTH']);
    expect([actionFor('JPY', 200_000), actionFor('JPY', 200_001)]).toEqual(['ALLOW', 'STEP_UP_AUTH']);
    expect([actionFor('KWD', 2_000_000), actionFor('KWD', 2_000_001)]).toEqual(['ALLOW', 'STEP_UP_AUTH']);
  });

  test('a policy reads back as it was written, in YAML or JSON', () => {
    fc.assert(
      fc.property(rules, fc.constantFrom(stringify, JSON.stringify), (version, write) => {
        expect(parseRules(write(version))).toEqual(version);
      }),
      { seed: 8 },
    );
  });

  test.each([
    ['  - { when: { fraud: { above: 85 } }, action: BLOCK }', /line 3, .*from 0 to 1/],
    ['  - { when: { fraud: { above: 0.8 } }, action: DENY }', /line 3, rules.1.action/],
    ['  - { when: { frud: { above: 0.8 } }, action: BLOCK }', /line 3, rules.1.when.frud/],
    ['  - { when: { ltv: { above: 9, below: 5 } }, action: BLOCK }', /line 3, .*No value lies within/],
    ['  - { when: {}, action: BLOCK }', /line 3, .*Name fraud, ltv or revenue/],
    ['\t- when: 1', /not valid YAML.*line 3/s],
  ])('%j is refused with its line', (line, message) => {
    const text = `rules:\n  - { when: { fraud: { above: 0.9 } }, action: HOLD }\n${line}\notherwise: ALLOW\n`;
    expect(() => parseRules(text)).toThrow(message);
  });
});

describe('ordinary traffic', () => {
  test.each([
    ['tries five cards', { declines: { buyer: 5, address: 5, checkout: 5 } }],
    ['shares an office with seven declined cards', { declines: { address: 7 } }],
    ['sends a gift abroad', { isBilledAbroad: true, isCardFromAbroad: true }],
    ["comes with ACP's example signal", { agentAdvice: 'manual_review' }],
  ])('is allowed when a buyer %s', (_, given) => {
    expect(decisionOn({ revenue: 15_000, ...given }).action).toBe('ALLOW');
  });
});

describe('the graph', () => {
  test('an observation weighs what its agent loses without it, and so does a top driver', () => {
    holds(
      fc.property(facts, (given) => {
        const decision = decisionOn(given);
        const { edges } = graphOf(decision);
        const edgeFrom = (id) => edges.find(({ from }) => from === id);
        const loss = (agent, name) =>
          scoreOf(agent, decision.observations) -
          scoreOf(
            agent,
            decision.observations.filter((each) => each.name !== name),
          );
        for (const { name } of decision.observations) {
          const { to: state, weight } = edgeFrom(name);
          expect(weight).toBeCloseTo(loss(edgeFrom(state).to, name), 6);
        }
        const drivers = topDrivers(decision);
        for (const { name, contribution } of drivers) expect(contribution).toBe(edgeFrom(name).weight);
        for (const { contribution } of drivers)
          expect(contribution).toBeLessThanOrEqual(drivers[0].contribution);
      }),
    );
  });

  test('every node leads to the decision, and the agents share its confidence 0.62, 0.23 and 0.15', () => {
    holds(
      fc.property(facts, (given) => {
        const decision = decisionOn(given);
        const { nodes, edges } = graphOf(decision);
        const endOf = (id) => edges.filter(({ from }) => from === id).map(({ to }) => endOf(to))[0] ?? id;
        expect(new Set(nodes.map(({ id }) => id)).size).toBe(nodes.length);
        expect(new Set(nodes.map(({ id }) => endOf(id)))).toEqual(new Set(['decision']));
        const [fraud, revenue, experience] = decision.opinions.map(({ confidence }) => confidence);
        expect(confidenceOf(decision.opinions)).toBeCloseTo(
          0.62 * fraud + 0.23 * revenue + 0.15 * experience,
          5,
        );
      }),
    );
  });
});

describe('a rollout', () => {
  test('splits buyers 85, 10 and 5', () => {
    const lanes = Array.from({ length: 100_000 }, (_, index) => laneOf(`buyer_${index}`));
    const share = (lane) => lanes.filter((each) => each === lane).length / lanes.length;
    expect(['production', 'canary', 'shadow'].map(share)).toEqual(
      [0.85, 0.1, 0.05].map((expected) => expect.closeTo(expected, 2)),
    );
  });

  test.each([
    [100, 30, 5, false],
    [100, 31, 0, true],
    [100, 0, 6, true],
    [49, 49, 49, false],
    [50, 16, 0, true],
  ])(
    'of %i samples with %i frauds and %i errors is rolled back: %s',
    (samples, fraud, errors, isRolledBack) => {
      const candidate = { policy: { ...checkout, version: 2 }, tally: { samples: 0, fraud: 0, errors: 0 } };
      const next = withTally({ production: checkout, candidate }, { samples, fraud, errors }, 50, 0);
      expect([next.production, !next.candidate]).toEqual([checkout, isRolledBack]);
    },
  );
});
