import { Command, Option } from 'commander';
import { callingTheApi } from './options.ts';
import type { BacktestFlags, SimulateFlags } from './run-risk.ts';

const load = (): Promise<typeof import('./run-risk.ts')> => import('./run-risk.ts');

export function riskCommand(): Command {
  const risk = new Command('risk').description('try risk policies on stored decisions and on made-up buyers');
  const add = (name: string, description: string): Command =>
    callingTheApi(risk.command(name).description(description));

  add('backtest <file>', 'show which stored decisions a policy file would change')
    .addOption(
      new Option('--policy <name>', 'the policy that it would replace')
        .choices(['checkout', 'recovery'])
        .default('checkout'),
    )
    .option('--days <n>', 'how far back to look', Number, 30)
    .action(async (file: string, flags: BacktestFlags) => (await load()).runBacktest(file, flags));
  add('simulate <scenario>', 'send made-up buyers through `dev`, such as card_testing or load')
    .option('--count <n>', 'how many visits', Number, 20)
    .option('--item <id>', 'what they buy (default: the best-stocked item)')
    .action(async (scenario: string, flags: SimulateFlags) => (await load()).runSimulation(scenario, flags));
  return risk;
}
