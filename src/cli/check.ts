import { Command } from 'commander';
import { dataOption, integerBetween } from './options.ts';
import type { BackendCheckFlags } from './run-check-backends.ts';
import type { CheckFlags } from './run-check.ts';

export function checkCommand(): Command {
  const check = new Command('check').description("test a running shop against a platform's requirements");
  check
    .command('acp')
    .description(
      "run OpenAI's launch checklist against a shop on the sandbox PSP, and write its request logs",
    )
    .argument('<url>', "the shop's base URL")
    .option('--item <id>', 'a physical item with counted stock (default: the first one in stock)')
    .option('--country <code>', 'ship to this country', 'US')
    .option('--region <code>', 'ship to this state or region', 'CA')
    .option('--postcode <code>', 'ship to this postal code', '95814')
    .option('--out <dir>', 'the folder for the logs', 'acp-check')
    .option('--webhook-port <n>', 'the loopback port that takes the webhooks', integerBetween(0, 65535), 0)
    .option('--webhook-url <url>', 'for a shop on another machine: an HTTPS URL that leads to that port')
    .addOption(dataOption())
    .action(async (url: string, flags: CheckFlags) => (await import('./run-check.ts')).runCheck(url, flags));
  check
    .command('backends')
    .description('run the contract of the storefront and merchant backends on a shop under `dev`')
    .argument('<family>', 'a family with a variant in stock and one sold out; it is changed and restored')
    .option('--customer <id>', 'a customer who has an order')
    .option('--country <code>', 'deliver to this country', 'US')
    .option('--region <code>', 'deliver to this state or region', 'CA')
    .option('--postcode <code>', 'deliver to this postal code', '95814')
    .addOption(dataOption())
    .action(async (family: string, flags: BackendCheckFlags) =>
      (await import('./run-check-backends.ts')).checkBackends(family, flags),
    );
  return check;
}
