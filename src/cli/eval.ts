import { Command } from 'commander';
import { agentEvalCommands } from './eval-agents.ts';
import type { RecommendationFlags } from './eval-recommendations.ts';
import { integerBetween } from './options.ts';

export function evalCommand(): Command {
  const evaluate = new Command('eval').description("measure the shop's agents");
  evaluate
    .command('recommendations')
    .description('measure the recommender on past orders, beside four textbook methods')
    .requiredOption('--products <file>', 'a CSV file with id, title and price')
    .requiredOption('--baskets <file>', 'an order history, as `history import` takes it')
    .option(
      '--seed <n>',
      'decides which item of each basket is hidden',
      integerBetween(0, Number.MAX_SAFE_INTEGER),
      42,
    )
    .option('--json', 'print the figures as JSON')
    .action(async (flags: RecommendationFlags) =>
      (await import('./eval-recommendations.ts')).evalRecommendations(flags),
    );
  for (const command of agentEvalCommands()) evaluate.addCommand(command);
  return evaluate;
}
