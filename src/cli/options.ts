import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';

const DEFAULT_DATA_FOLDER = '.evertill';

export function dataOption(): Option {
  return new Option('--data <dir>', 'the data folder').env('EVERTILL_DATA').default(DEFAULT_DATA_FOLDER);
}

export function shopOption(): Option {
  return new Option('--shop <dir>', 'the folder that holds shop.yaml').env('EVERTILL_SHOP');
}

/** Adds the options of a command that works through a running shop's admin API. */
export function callingTheApi(command: Command): Command {
  return command
    .addOption(dataOption())
    .addOption(shopOption())
    .addOption(new Option('--url <url>', "the shop's API (default: that of `dev`, or publicUrl)"))
    .option('--json', "print the API's answer");
}

export function integerBetween(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** A command for the user to paste into a shell in the same folder. */
export function commandLine(args: string[], dataFolder: string): string {
  const isLocal = existsSync('bin/evertill.js') || existsSync('node_modules/.bin/evertill');
  const program = isLocal ? ['npx', 'evertill'] : ['node', process.argv[1] ?? ''];
  const words = [...program, ...args, ...(dataFolder === DEFAULT_DATA_FOLDER ? [] : ['--data', dataFolder])];
  return words
    .map((word) => (/^[\w./:@=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ');
}
