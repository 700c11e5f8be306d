import { Command, InvalidArgumentError, Option } from 'commander';
import { DATE_ORDERS, DECIMAL_MARKS, WEIGHT_UNITS } from '../catalog/import/choices.ts';
import { isCurrency } from '../money/currency.ts';
import { dataOption, shopOption } from './options.ts';
import type { ImportFlags } from './run-import.ts';

export function catalogCommand(): Command {
  const catalog = new Command('catalog').description('manage the catalog');
  const command = catalog
    .command('import')
    .description('import a Shopify, WooCommerce or Magento export, or a Google, OpenAI or ACP feed')
    .argument('<file>', 'the catalog file')
    .option('--dry-run', 'show what the file holds and would change, and write nothing')
    .option('--json', 'print the whole report as JSON')
    .option('--currency <code>', "the shop's currency", currencyCode)
    .addOption(shopOption())
    .addOption(dataOption())
    .option('--source <name>', "the set of products that the file replaces (default: the format's name)")
    .option('--replace-stock', "replace stored stock with the file's")
    .option('--keep-missing', 'leave products that the file does not list on sale')
    .option('--allow-shrink', 'accept a file that takes most of its source off sale');
  withReadingOptions(command).action(async (file: string, flags: ImportFlags) =>
    (await import('./run-import.ts')).runImport(file, flags),
  );
  return catalog;
}

/** The flags that say how to read a catalog file. */
export function withReadingOptions(command: Command): Command {
  return command
    .option('--allow-free', 'sell products whose price is zero')
    .option('--encoding <name>', "the file's encoding, such as windows-1252 (default: utf-8)")
    .addOption(new Option('--decimal-mark <mark>', 'how to read a price like 1,299').choices(DECIMAL_MARKS))
    .addOption(new Option('--date-order <order>', 'how to read a date like 3/4/27').choices(DATE_ORDERS))
    .addOption(
      new Option('--weight-unit <unit>', 'for weights without one (default: lb)').choices(WEIGHT_UNITS),
    );
}

function currencyCode(text: string): string {
  if (isCurrency(text.toUpperCase())) return text.toUpperCase();
  throw new InvalidArgumentError('Give an ISO 4217 code, such as USD.');
}
