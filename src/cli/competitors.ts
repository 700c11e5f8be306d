import { Command, Option } from 'commander';
import { dataOption } from './options.ts';
import type { CompetitorFlags } from './run-competitors.ts';

export function competitorsCommand(): Command {
  const competitors = new Command('competitors').description(
    "manage competitors' prices, which promotions read",
  );
  competitors
    .command('import')
    .description("import a CSV file of prices in the shop's currency")
    .argument('<file>', 'with the columns product_id (or sku), competitor and price')
    .option('--json', 'print the whole report as JSON')
    .addOption(dataOption())
    .option('--encoding <name>', "the file's encoding, such as windows-1252 (default: utf-8)")
    .addOption(
      new Option('--decimal-mark <mark>', 'how to read a price like 1,234').choices(['point', 'comma']),
    )
    .action(async (file: string, flags: CompetitorFlags) =>
      (await import('./run-competitors.ts')).runCompetitorImport(file, flags),
    );
  return competitors;
}
