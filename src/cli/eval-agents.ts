import { Command } from 'commander';
import { shopOption } from './options.ts';
import type { AgentEvalFlags, SuiteName } from './run-eval-agents.ts';

const DESCRIPTIONS: Record<SuiteName, string> = {
  promotion: 'check the discounts chosen in fixed situations',
  'post-purchase': 'check the wording of all 48 messages',
  ranking: "check the recommendation agent's stages on fixed candidates",
  research: 'check the research agent on fixed search results',
};

export function agentEvalCommands(): Command[] {
  return (Object.keys(DESCRIPTIONS) as SuiteName[]).map((name) =>
    new Command(name)
      .description(`${DESCRIPTIONS[name]}: with the models of --shop, or else by policy`)
      .addOption(shopOption())
      .option('--no-model', "measure the policy, whatever the shop's models")
      .option('--json', 'print the figures as JSON')
      .action(async (flags: AgentEvalFlags) =>
        (await import('./run-eval-agents.ts')).runAgentEval(name, flags),
      ),
  );
}
