import { Command, Option } from 'commander';
import { dataOption, shopOption } from './options.ts';
import type { BuyerFlags } from './run-buyer.ts';

export function buyerCommand(): Command {
  const buyer = new Command('buyer').description("export or erase one buyer's personal data");
  const add = (name: string, description: string): Command =>
    buyer
      .command(name)
      .description(description)
      .option('--email <address>', "the buyer's email address")
      .option('--customer-id <id>', "the buyer's id in the shop's own sign-in")
      .addOption(dataOption())
      .addOption(shopOption())
      .addOption(new Option('--url <url>', "the shop's API (default: that of `dev`, or publicUrl)"));

  add('export', 'print all that is stored about a buyer, as JSON').action(async (flags: BuyerFlags) =>
    (await import('./run-buyer.ts')).runBuyerExport(flags),
  );
  add('erase', 'erase a buyer for good, and keep the books')
    .option('--even-unshipped', 'do not wait for orders to ship, although they lose their address')
    .action(async (flags: BuyerFlags) => (await import('./run-buyer.ts')).runBuyerErasure(flags));
  return buyer;
}
