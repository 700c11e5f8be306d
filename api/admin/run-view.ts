import { z } from 'zod';
import type { Usage } from '../../src/agents/models/chat.ts';
import { budgetSchema } from '../../src/agents/settings.ts';
import type { Tally } from '../../src/agents/traces/trace-store.ts';
import { type AuditEntry, RUN_STATUSES, type Trace } from '../../src/agents/traces/trace.ts';
import { time, timeOf } from './route.ts';

const DEMO_LABEL = 'Raw model output: unverified, for demos only';

const text = z.string().optional();
const json = z.unknown().optional();
const usage = z.object({ input_tokens: z.int(), output_tokens: z.int(), cost_usd: z.number() });
const toolUse = { tool: text, input: json, error: text, latency_ms: z.number().optional() };

export const runShape = z.object({
  id: z.string(),
  agent: z.string(),
  subject: text,
  objective: text,
  status: z.enum(RUN_STATUSES),
  path: z.enum(['model', 'policy', 'fallback']).optional(),
  reason: text,
  result: json,
  budget: z.record(budgetSchema.keyof(), z.number()).optional(),
  usage,
  started_at: time,
  latency_ms: z.number(),
  steps: z.array(
    z.object({
      phase: z.string(),
      note: text,
      ...toolUse,
      output: json,
      model: text,
      usage: usage.optional(),
      demo_mode: z.object({ label: z.string(), raw_output: z.string() }).optional(),
    }),
  ),
});

export const tallyShape = z.object({
  agent: z.string(),
  outcome: z.string(),
  runs: z.int(),
  tokens: z.int(),
  cost_usd: z.number(),
  mean_latency_ms: z.int(),
});

export const toolCallShape = z.object({ id: z.string(), caller: z.string(), at: time, ...toolUse });

export type RunView = z.output<typeof runShape>;

export function runView({ steps, startedAt, latencyMs, ...trace }: Trace): RunView {
  return {
    ...trace,
    usage: usageView(trace.usage),
    started_at: timeOf(startedAt),
    latency_ms: latencyMs,
    steps: steps.map(({ latencyMs, rawOutput, ...step }) => ({
      ...step,
      latency_ms: latencyMs,
      usage: step.usage && usageView(step.usage),
      demo_mode: rawOutput ? { label: DEMO_LABEL, raw_output: rawOutput } : undefined,
    })),
  };
}

function usageView({ inputTokens, outputTokens, costMicros }: Usage): z.output<typeof usage> {
  return { input_tokens: inputTokens, output_tokens: outputTokens, cost_usd: costMicros / 1e6 };
}

export function tallyView({ costMicros, latencyMs, ...tally }: Tally): z.output<typeof tallyShape> {
  return { ...tally, cost_usd: costMicros / 1e6, mean_latency_ms: Math.round(latencyMs / tally.runs) };
}

export function toolCallView({ at, latencyMs, ...entry }: AuditEntry): z.output<typeof toolCallShape> {
  return { ...entry, at: timeOf(at), latency_ms: latencyMs };
}
