import { Command } from 'commander';
import { MAX_QUANTITY } from '../checkout/checkout.ts';
import { dataOption, integerBetween } from './options.ts';
import type { BuyFlags } from './run-buy.ts';

export function buyCommand(): Command {
  return new Command('buy')
    .description('make one purchase from a running `evertill dev`, as an agent would')
    .argument('[item]', "a product's or variant's id (default: a T-shirt, or the first thing in stock)")
    .option('--quantity <n>', 'how many', integerBetween(1, MAX_QUANTITY), 1)
    .option('--card <card>', 'approved, declined, 3ds, doubtful, or a sandbox card number', 'approved')
    .option('--country <code>', 'ship to this country')
    .option('--region <code>', 'ship to this state or region')
    .option('--postcode <code>', 'ship to this postal code')
    .addOption(dataOption())
    .action(async (item: string | undefined, flags: BuyFlags) =>
      (await import('./run-buy.ts')).runBuy(item, flags),
    );
}
