import { readSetting } from '../db/settings-store.ts';
import { UserError } from '../errors.ts';
import { importCompetitorPrices } from '../promotions/import-prices.ts';
import { openExisting } from './shop-database.ts';

const LISTED = 10;
const MARKS = { point: '.', comma: ',' } as const;

export interface CompetitorFlags {
  data: string;
  json?: boolean;
  encoding?: string;
  decimalMark?: keyof typeof MARKS;
}

export async function runCompetitorImport(file: string, flags: CompetitorFlags): Promise<void> {
  const database = await openExisting(flags.data);
  try {
    const currency = await readSetting(database.read, 'currency');
    if (!currency) throw new UserError('This shop has no currency yet. Start it once first.');
    const decimalMark = flags.decimalMark && MARKS[flags.decimalMark];
    const report = await importCompetitorPrices(database, {
      file,
      currency,
      decimalMark,
      encoding: flags.encoding,
    });
    const lines = [
      `Prices imported: ${report.imported}. Rows skipped: ${report.skipped.length}.`,
      ...report.skipped.slice(0, LISTED).map(({ row, reason }) => `  row ${row}: ${reason}`),
    ];
    console.log(flags.json ? JSON.stringify(report) : lines.join('\n'));
    if (report.imported === 0) process.exitCode = 1;
  } finally {
    await database.close();
  }
}
