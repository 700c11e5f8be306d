import { fence } from '../fence.ts';
import type { ModelRouter } from '../models/router.ts';
import { reasoning, stagesOf } from '../runs/effects.ts';
import { AgentLoop } from '../runs/loop.ts';
import type { RunEffects } from '../runs/run.ts';
import type { Budget } from '../settings.ts';
import type { Trace } from '../traces/trace.ts';
import type { Case, Suite } from './suites.ts';

export interface Evaluation {
  /** Null when the policy was measured. */
  model: string | null;
  cases: number;
  passed: number;
  /** A fallback never passes, whatever the policy then answered. */
  fallbacks: number;
  tokens: number;
  costUsd: number;
  failures: { case: string; reason: string }[];
}

/** Puts fixed facts through the loop, prompts and verifier that serve the shop. Nothing is stored. */
export async function evaluate(
  { agent, cases }: Suite,
  models: ModelRouter,
  budget: Budget,
): Promise<Evaluation> {
  const model = models.modelFor(agent.name) ?? null;

  function run({ name: id, objective, facts }: Case): Promise<Trace> {
    const effects: RunEffects = {
      ...reasoning(models, () => agent),
      perceive: () =>
        Promise.resolve({ uses: [], brief: { facts, topic: id, memories: [], stages: stagesOf(agent) } }),
      // A case's facts are all that there is to find.
      callTool: (_run, { name: tool }) =>
        Promise.resolve({ text: fence(facts), use: { tool, input: undefined, output: facts, latencyMs: 0 } }),
      saveRun: () => Promise.resolve(),
    };
    const request = {
      id,
      agent: agent.name,
      input: {},
      objective,
      budget,
      usesModel: !!model,
      isUnattended: true,
    };
    return new AgentLoop(request, effects).run();
  }

  const report: Evaluation = {
    model,
    cases: cases.length,
    passed: 0,
    fallbacks: 0,
    tokens: 0,
    costUsd: 0,
    failures: [],
  };
  let costMicros = 0;
  for (const each of cases) {
    const { status, path, reason, result, usage } = await run(each);
    report.tokens += usage.inputTokens + usage.outputTokens;
    report.fallbacks += Number(path === 'fallback');
    costMicros += usage.costMicros;
    if (status === 'done' && path !== 'fallback' && each.isRight(result)) report.passed += 1;
    else
      report.failures.push({
        case: each.name,
        reason: reason ?? `Not the expected answer: ${JSON.stringify(result)}`,
      });
  }
  return { ...report, costUsd: costMicros / 1e6 };
}
