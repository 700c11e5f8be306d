import { existsSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Command, InvalidArgumentError, Option } from 'commander';
import { describeReport } from '../catalog/import/describe-report.ts';
import { importCatalog, type ImportOptions, type ImportProgress } from '../catalog/import/import-catalog.ts';
import { openShopDatabase, shopDatabaseFile } from '../db/shop-database.ts';
import { isCurrency } from '../money/currency.ts';
import { dataOption } from './options.ts';

interface Flags extends Omit<ImportOptions, 'file' | 'decimalMark'> {
  data: string;
  json?: boolean;
  decimalMark?: 'point' | 'comma';
}

export function catalogCommand(): Command {
  const catalog = new Command('catalog').description('manage the catalog');
  catalog
    .command('import')
    .description('import a Shopify, WooCommerce or Magento export, or a Google, OpenAI or ACP feed')
    .argument('<file>', 'the catalog file')
    .option('--dry-run', 'show what the file holds and would change, and write nothing')
    .option('--json', 'print the whole report as JSON')
    .option('--currency <code>', "the shop's currency", currencyCode)
    .addOption(dataOption())
    .option('--source <name>', "the set of products that the file replaces (default: the format's name)")
    .option('--replace-stock', "replace stored stock with the file's")
    .option('--keep-missing', 'leave products that the file does not list on sale')
    .option('--allow-shrink', 'accept a file that takes most of its source off sale')
    .option('--allow-free', 'sell products whose price is zero')
    .option('--encoding <name>', "the file's encoding, such as windows-1252 (default: utf-8)")
    .addOption(
      new Option('--decimal-mark <mark>', 'how to read a price like 1,299').choices(['point', 'comma']),
    )
    .addOption(new Option('--date-order <order>', 'how to read a date like 3/4/27').choices(['dmy', 'mdy']))
    .addOption(
      new Option('--weight-unit <unit>', 'for weights without one (default: lb)').choices([
        'g',
        'kg',
        'oz',
        'lb',
      ]),
    )
    .action(runImport);
  return catalog;
}

async function runImport(file: string, { data, json, decimalMark, ...flags }: Flags): Promise<void> {
  // By default V8 lets the heap reach four times its live size, which doubles a large import's peak memory.
  setFlagsFromString('--heap-growing-percent=25');
  const database =
    flags.dryRun && !existsSync(shopDatabaseFile(data)) ? undefined : await openShopDatabase(data);
  const progress = process.stderr.isTTY ? progressLine() : undefined;
  try {
    const report = await importCatalog({
      ...flags,
      file,
      database,
      decimalMark: decimalMark && (decimalMark === 'point' ? '.' : ','),
      onProgress: progress?.show,
    }).finally(progress?.clear);
    console.log(json ? JSON.stringify(report) : describeReport(report));
  } finally {
    await database?.close();
  }
}

function currencyCode(text: string): string {
  if (isCurrency(text.toUpperCase())) return text.toUpperCase();
  throw new InvalidArgumentError('Give an ISO 4217 code, such as USD.');
}

function progressLine(): { show: (progress: ImportProgress) => void; clear: () => void } {
  let shown = '';
  const write = (line: string): void => {
    if (line !== shown) process.stderr.write(`\r\x1b[K${(shown = line)}`);
  };
  return {
    show: ({ step, fraction }) => write(`${step} ${Math.floor(fraction * 100)}%`),
    clear: () => write(''),
  };
}
