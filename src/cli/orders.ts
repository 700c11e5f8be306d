import { Command, Option } from 'commander';
import { dataOption } from './options.ts';
import type { ExportFlags } from './run-export.ts';

export function ordersCommand(): Command {
  const orders = new Command('orders').description('work with orders');
  orders
    .command('export')
    .description('print orders as CSV, oldest first')
    .addOption(new Option('--rows <rows>', 'what a row is').choices(['orders', 'lines']).default('orders'))
    .option('--from <date>', 'orders placed from this date (in UTC) or time on')
    .option('--to <date>', 'orders placed before this date (in UTC) or time')
    .addOption(dataOption())
    .action(async (flags: ExportFlags) => (await import('./run-export.ts')).runExport(flags));
  return orders;
}
