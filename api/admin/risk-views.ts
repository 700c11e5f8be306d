import { z } from 'zod';
import type { Incident } from '../../src/inspection/incident.ts';
import { confidenceOf, RISK_AGENTS } from '../../src/risk/agents.ts';
import { type Decision, LANES, STAGES } from '../../src/risk/decision.ts';
import { type CommerceEvent, EVENT_SOURCES } from '../../src/risk/event.ts';
import { EVENT_TYPES } from '../../src/risk/facts.ts';
import { graphOf, topDrivers } from '../../src/risk/graph.ts';
import { scoreOf, STATES } from '../../src/risk/observations.ts';
import { ACTIONS, POLICY_NAMES } from '../../src/risk/policy.ts';
import { time, timeOf } from './route.ts';

export const action = z.enum(ACTIONS);
export const policyName = z.enum(POLICY_NAMES);

const text = z.string().optional();
const cause = z.object({ code: z.string(), text: z.string() }).nullable();

export const decisionShape = z.object({
  id: z.string(),
  at: time,
  stage: z.enum(STAGES),
  checkout_session_id: text,
  event_type: z.enum(EVENT_TYPES).optional(),
  decision: action,
  rule: z.string(),
  policy: policyName,
  version: z.int(),
  lane: z.enum(LANES),
  rival: z.object({ version: z.int(), action }).optional().describe('What the version that did not act said'),
  fraud: z.number(),
  ltv: z.int().optional().describe('Absent when unknown'),
  revenue: z.int().optional(),
  customer: z
    .object({ orders: z.int(), tier: z.string(), churn: z.number(), conversion_rate: z.number() })
    .partial()
    .describe('What is absent is unknown'),
  confidence: z.number(),
  agents: z.array(
    z.object({
      agent: z.string(),
      weight: z.number(),
      score: z.number(),
      action,
      confidence: z.number(),
      reasons: z.array(z.string()),
    }),
  ),
  top_drivers: z.array(z.object({ name: z.string(), text: z.string(), contribution: z.number() })),
  graph: z.object({
    nodes: z.array(
      z.object({
        id: z.string(),
        kind: z.enum(['observation', 'state', 'agent', 'decision']),
        label: z.string(),
        score: z.number().optional(),
      }),
    ),
    edges: z.array(z.object({ from: z.string(), to: z.string(), weight: z.number() })),
  }),
  envelope: z.object({
    input_tokens: z.int(),
    output_tokens: z.int(),
    cost_usd: z.number(),
    latency_ms: z.object({ context: z.number(), agents: z.number(), policy: z.number(), model: z.number() }),
    anomalies: z.array(z.string()),
  }),
  explanation: z
    .object({ text: z.string(), by: z.enum(['model', 'template']), run_id: z.string() })
    .optional(),
});

export function decisionView(decision: Decision): z.output<typeof decisionShape> {
  const { id, stage, rule, policy, version, lane, rival, facts, observations, opinions, explanation } =
    decision;
  const { inputTokens = 0, outputTokens = 0, costMicros = 0 } = explanation?.usage ?? {};
  return {
    id,
    at: timeOf(decision.at),
    stage,
    checkout_session_id: decision.checkoutId,
    event_type: facts.event,
    decision: decision.action,
    rule,
    policy,
    version,
    lane,
    rival,
    fraud: scoreOf('fraud', observations),
    ltv: facts.ltv,
    revenue: facts.revenue,
    customer: {
      orders: facts.orders,
      tier: facts.tier,
      churn: facts.churn,
      conversion_rate: facts.conversionRate,
    },
    confidence: confidenceOf(opinions),
    agents: opinions.map((opinion) => ({
      ...opinion,
      weight: RISK_AGENTS[opinion.agent].weight,
      reasons: observations.filter(({ state }) => STATES[state] === opinion.agent).map(({ text }) => text),
    })),
    top_drivers: topDrivers(decision),
    graph: graphOf(decision),
    envelope: {
      input_tokens: inputTokens,
      output_tokens: outputTokens,
      cost_usd: costMicros / 1e6,
      latency_ms: { ...decision.latency, model: explanation?.latencyMs ?? 0 },
      anomalies: decision.anomalies,
    },
    explanation: explanation && {
      text: explanation.text,
      by: explanation.path === 'model' ? 'model' : 'template',
      run_id: explanation.id,
    },
  };
}

export const eventShape = z.object({
  id: z.string(),
  type: z.enum(EVENT_TYPES),
  source: z.enum(EVENT_SOURCES),
  at: time,
  checkout_session_id: text,
  amount: z.int().optional(),
  cause: text,
  status: z.enum(['pending', 'handled', 'failed', 'retracted']),
  decision_id: text,
  outcome: text,
});

export function eventView(event: CommerceEvent): z.output<typeof eventShape> {
  const { at, checkoutId, subjects, facts, decisionId, ...rest } = event;
  return {
    ...rest,
    at: timeOf(at),
    checkout_session_id: checkoutId,
    amount: facts.revenue,
    decision_id: decisionId,
  };
}

export const incidentShape = z.object({
  checkout_session_id: z.string(),
  standing: z.string(),
  timeline: z.array(z.object({ at: time, kind: z.string(), text: z.string(), trouble: text })),
  root_cause: cause.describe('The first thing that went wrong'),
  last_cause: cause,
  severity: z.int().describe('Out of 100'),
  severity_parts: z.object({ trouble: z.int(), lost_sale: z.int(), fraud: z.int() }),
  narrative: z.string(),
});

export function incidentView(incident: Incident): z.output<typeof incidentShape> {
  const { checkoutId, steps, rootCause, cause, severityParts, ...rest } = incident;
  const { lostSale, ...parts } = severityParts;
  return {
    ...rest,
    checkout_session_id: checkoutId,
    timeline: steps,
    root_cause: rootCause,
    last_cause: cause,
    severity_parts: { ...parts, lost_sale: lostSale },
  };
}
