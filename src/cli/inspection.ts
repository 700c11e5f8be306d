import { Command, InvalidArgumentError, Option } from 'commander';
import ms from 'ms';
import { dataOption, shopOption } from './options.ts';
import type * as Inspection from './run-inspection.ts';

const load = (): Promise<typeof Inspection> => import('./run-inspection.ts');

function sinceOption(usual: ms.StringValue): Option {
  return new Option('--since <duration>', 'how far back to look, such as 12h or 7d')
    .default(ms(usual), usual)
    .argParser((text) => {
      if (/^\d+[smhd]$/.test(text)) return ms(text as ms.StringValue);
      throw new InvalidArgumentError('Give a number and a unit, such as 12h or 7d.');
    });
}

export function explainCommand(): Command {
  return new Command('explain')
    .description('tell what happened to a checkout and why, from its workflow history')
    .argument('<id>', "a checkout's or an order's id")
    .option('--json', 'print JSON')
    .addOption(dataOption())
    .action(async (id: string, flags: Inspection.ExplainFlags) => (await load()).runExplain(id, flags));
}

export function replayCommand(): Command {
  return new Command('replay')
    .description("replay workflow histories against today's code, with no side effect")
    .argument('[targets...]', "a checkout's or an order's id, or history files")
    .option('--failed', 'replay every recent checkout whose payment failed or is unknown')
    .option('--open', 'replay every workflow that is still running')
    .addOption(sinceOption('24h'))
    .option('--save <file>', "also write the checkout's history to a file, still encrypted")
    .addOption(dataOption())
    .action(async (targets: string[], flags: Inspection.ReplayFlags) =>
      (await load()).runReplay(targets, flags),
    );
}

export function reconcileCommand(): Command {
  return new Command('reconcile')
    .description("compare orders with the provider's payments, and exit with 1 on a difference")
    .addOption(sinceOption('30d'))
    .option('--json', 'print JSON')
    .addOption(dataOption())
    .addOption(shopOption())
    .action(async (flags: Inspection.ReconcileFlags) => (await load()).runReconcile(flags));
}
