import type { Trace } from '../agents/traces/trace.ts';
import type { Sql } from '../db/database.ts';
import type { Services } from '../services.ts';
import { consult } from './agents.ts';
import { type Decision, decisionText, ruleOn } from './decision.ts';
import { observe } from './observations.ts';
import { laneOf, type Rollout, type Tally, tallyOf, withTally } from './rollout.ts';
import { customerFacts, findCustomer } from './stores/customer-store.ts';
import { findDecision, saveDecision } from './stores/decision-store.ts';
import { readMarks } from './stores/mark-store.ts';
import { readControls, saveRollout } from './stores/policy-store.ts';

const SLOW_MS = 2000;

export type Matter = Pick<Decision, 'id' | 'stage' | 'checkoutId' | 'subjects' | 'facts'> & {
  /** From a look-up that came before. */
  context?: { latencyMs: number; anomalies: string[] };
};

/** Decides and stores the decision, in the caller's transaction. Undefined while risk is switched off. */
export async function decide(
  sql: Sql,
  services: Services,
  { context, ...matter }: Matter,
): Promise<Decision | undefined> {
  const { shop, traces } = services;
  if (!shop.risk.enabled) return undefined;
  const lap = stopwatch();
  const { id, stage, subjects } = matter;
  const { rollout, killSwitch } = await readControls(sql, shop, stage === 'event' ? 'recovery' : 'checkout');
  if (killSwitch) return undefined;

  const customer = customerFacts(await findCustomer(sql, subjects.buyer));
  const facts = { ...customer, ...(await readMarks(sql, subjects)), ...matter.facts };
  const contextMs = lap() + (context?.latencyMs ?? 0);
  const observations = observe(facts, shop);
  const opinions = consult(facts, observations);
  const agentsMs = lap();

  const { production } = rollout;
  const candidate = rollout.candidate?.policy;
  const lane = candidate
    ? laneOf(subjects.buyer ?? subjects.address ?? subjects.checkout ?? id)
    : 'production';
  const acting = (lane === 'canary' && candidate) || production;
  const rival = { production: undefined, canary: production, shadow: candidate }[lane];
  const grounds = { facts, observations };
  const decision: Decision = {
    ...matter,
    ...grounds,
    ...ruleOn(acting, grounds, shop.currency),
    at: Date.now(),
    opinions,
    policy: acting.name,
    version: acting.version,
    lane,
    rival: rival && { version: rival.version, action: ruleOn(rival, grounds, shop.currency).action },
    latency: { context: contextMs, agents: agentsMs, policy: lap() },
    anomalies: [
      ...(context?.anomalies ?? []),
      ...(contextMs > SLOW_MS ? ['The context was slow to read'] : []),
    ],
  };

  if (lane === 'canary' && !(await findDecision(sql, id)))
    await countForCanary(sql, services, rollout, tallyOf(decision));
  await saveDecision(sql, decision);
  // A trace for every clean purchase would push all others out.
  if (stage !== 'event' && decision.action !== 'ALLOW') traces.record(traceOf(decision));
  return decision;
}

export async function countForCanary(
  sql: Sql,
  { shop, log }: Services,
  rollout: Rollout,
  more: Tally,
): Promise<void> {
  const next = withTally(rollout, more, shop.risk.canarySamples, Date.now());
  await saveRollout(sql, next);
  if (!next.candidate)
    log.warn({ policy: next.production.name, ...next.last }, 'a risk policy was rolled back');
}

function traceOf(decision: Decision): Trace {
  const { id, checkoutId, observations, opinions, latency, at } = decision;
  return {
    id: `run_${id}`,
    agent: 'risk',
    subject: checkoutId,
    status: 'done',
    path: 'policy',
    steps: [
      ...observations.map(({ text }) => ({ phase: 'perceive' as const, note: text })),
      ...opinions.map(({ agent, action }) => ({
        phase: 'plan' as const,
        note: `The ${agent} agent advises ${action}`,
      })),
      { phase: 'act', note: decisionText(decision) },
    ],
    usage: { inputTokens: 0, outputTokens: 0, costMicros: 0 },
    result: { decisionId: id, action: decision.action },
    startedAt: at,
    latencyMs: latency.context + latency.agents + latency.policy,
  };
}

/** Each call gives the milliseconds since the one before. */
function stopwatch(): () => number {
  let last = performance.now();
  return () => {
    const started = last;
    last = performance.now();
    return Math.round((last - started) * 1000) / 1000;
  };
}
