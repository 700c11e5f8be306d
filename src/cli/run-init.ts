import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { describeReport } from '../catalog/import/describe-report.ts';
import type { CatalogFile } from '../catalog/import/settings.ts';
import { SAMPLE_ADDRESS } from '../client/acp-buyer.ts';
import { CONFIG_FILE } from '../config/shop.ts';
import { UserError } from '../errors.ts';
import { type Answers, gatherAnswers, type Given } from '../onboarding/questions.ts';
import { DATA_FOLDER, requireNoShop, writeShopFolder } from '../onboarding/shop-folder.ts';
import { commandLine } from './options.ts';

export interface InitFlags extends Given, Omit<CatalogFile, 'file'> {
  catalog?: string;
}

export async function runInit(folder: string, flags: InitFlags): Promise<void> {
  requireNoShop(folder);
  const answers = await interview(flags);
  const { catalog: file, encoding, decimalMark, dateOrder, weightUnit, allowFree } = flags;
  const catalog = file ? { file, encoding, decimalMark, dateOrder, weightUnit, allowFree } : undefined;
  const report = await writeShopFolder(folder, answers, catalog);
  if (report) console.log(`${describeReport({ ...report, dryRun: false })}\n`);

  const data = join(folder, DATA_FOLDER);
  const taxed = answers.tax.map(({ country, region }) => (region ? `${country}-${region}` : country));
  console.log(`Wrote ${join(folder, CONFIG_FILE)}. ${taxed.length > 0 ? `Tax is charged only in ${taxed.join(', ')}.` : 'It charges no tax.'}

Start the shop:

  ${commandLine(['dev', '--shop', folder], data)}

Then, from another terminal, ${catalog ? '' : 'import a catalog and '}make a purchase:
${catalog ? '' : `\n  ${commandLine(['catalog', 'import', 'FILE'], data)}`}
  ${commandLine(['buy', ...destinationFlags(answers)], data)}`);
}

async function interview(given: Given): Promise<Answers> {
  if (!process.stdin.isTTY) return gatherAnswers(given, undefined);
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new AbortController();
  terminal.once('close', () => closed.abort());
  const ask = (question: string): Promise<string> =>
    terminal.question(question, { signal: closed.signal }).catch(() => {
      throw new UserError('Stopped. Nothing was written.');
    });
  return gatherAnswers(given, ask).finally(() => terminal.close());
}

/** `buy` ships to its sample address unless told otherwise. */
function destinationFlags({ shipTo, tax }: Answers): string[] {
  const [country] = shipTo;
  if (!country || shipTo.includes(SAMPLE_ADDRESS.country)) return [];
  const region = tax.find((rate) => rate.country === country && rate.region)?.region;
  return ['--country', country, ...(region ? ['--region', region] : [])];
}
