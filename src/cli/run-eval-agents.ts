import { evaluate } from '../agents/eval/evaluate.ts';
import { SUITES } from '../agents/eval/suites.ts';
import { ModelRouter } from '../agents/models/router.ts';
import { agentsSchema } from '../agents/settings.ts';
import { loadShop } from '../config/shop.ts';

export type SuiteName = keyof typeof SUITES;

export interface AgentEvalFlags {
  shop?: string;
  model: boolean;
  json?: boolean;
}

export async function runAgentEval(name: SuiteName, flags: AgentEvalFlags): Promise<void> {
  const { models, budget } = flags.shop ? (await loadShop(flags.shop)).agents : agentsSchema.parse({});
  const report = await evaluate(
    SUITES[name],
    new ModelRouter(flags.model ? models : [], process.env),
    budget,
  );
  const { model, cases, passed, fallbacks, tokens, costUsd, failures } = report;
  const lines = [
    `${name}, by ${model ?? 'policy'}: ${passed} of ${cases} cases pass.`,
    ...(model ? [`Fallbacks: ${fallbacks}. Tokens: ${tokens}. Cost: ${costUsd} USD.`] : []),
    ...failures.map((failure) => `  ${failure.case}: ${failure.reason}`),
  ];
  console.log(flags.json ? JSON.stringify(report) : lines.join('\n'));
  if (failures.length > 0) process.exitCode = 1;
}
