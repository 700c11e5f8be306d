import { Command } from 'commander';
import { withReadingOptions } from './catalog.ts';
import { dataOption, shopOption } from './options.ts';
import type { DoctorFlags } from './run-doctor.ts';
import type { InitFlags } from './run-init.ts';

export function initCommand(): Command {
  const init = new Command('init')
    .description('write a shop folder, asking for whatever the flags leave out')
    .argument('<folder>', 'where to write shop.yaml')
    .option('--name <name>', "the shop's name")
    .option('--currency <code>', 'such as USD')
    .option('--terms <url>', 'the terms of sale')
    .option('--privacy <url>', 'the privacy policy')
    .option('--ship-to <countries>', 'such as US,CA')
    .option('--shipping <price>', 'the price of shipping, such as 4.99')
    .option('--tax <rates>', 'such as US-CA=7.25,US-NY=4 or DE=19, or none')
    .option('--tax-included <yes|no>', 'whether prices include tax')
    .option('--tax-shipping <yes|no>', 'whether shipping is taxed')
    .option('--catalog <file>', 'an export or a feed, which is checked and copied into the folder');
  return withReadingOptions(init).action(async (folder: string, flags: InitFlags) =>
    (await import('./run-init.ts')).runInit(folder, flags),
  );
}

export function doctorCommand(): Command {
  return new Command('doctor')
    .description('check the settings, the catalog, the keys, Temporal, the PSP and the public URL')
    .addOption(shopOption())
    .addOption(dataOption())
    .option('--test', 'permit what `serve --test` permits')
    .option('--json', 'print the findings as JSON')
    .action(async (flags: DoctorFlags) => (await import('./run-doctor.ts')).runDoctor(flags));
}
