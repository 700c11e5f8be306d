import { Command, Option } from 'commander';
import type { HistoryFlags } from './history-run.ts';
import { dataOption } from './options.ts';

export function historyCommand(): Command {
  const history = new Command('history').description(
    'manage the past orders that recommendations learn from',
  );
  history
    .command('import')
    .description('import a CSV file with a row for each product of each order')
    .argument('<file>', 'with the columns order_id, product_id, date and, if you have it, customer_id')
    .option('--dry-run', 'show what the file holds, and write nothing')
    .option('--json', 'print the whole report as JSON')
    .addOption(dataOption())
    .option('--encoding <name>', "the file's encoding, such as windows-1252 (default: utf-8)")
    .addOption(new Option('--date-order <order>', 'how to read a date like 3/4/27').choices(['dmy', 'mdy']))
    .action(async (file: string, flags: HistoryFlags) =>
      (await import('./history-run.ts')).runHistoryImport(file, flags),
    );
  history
    .command('clear')
    .description("forget every imported order; the shop's own orders stay")
    .addOption(dataOption())
    .action(async (flags: HistoryFlags) => (await import('./history-run.ts')).runHistoryClear(flags));
  return history;
}
