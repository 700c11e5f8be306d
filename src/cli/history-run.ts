import { quote } from '../catalog/import/faults.ts';
import {
  clearHistory,
  type HistoryReport,
  importHistory,
} from '../recommendations/history/import-history.ts';
import type { HistoryFile } from '../recommendations/history/read-history.ts';
import { findDatabase, openExisting } from './shop-database.ts';

const LISTED = 5;

export interface HistoryFlags extends Omit<HistoryFile, 'file'> {
  data: string;
  dryRun?: boolean;
  json?: boolean;
}

export async function runHistoryImport(file: string, { data, json, ...flags }: HistoryFlags): Promise<void> {
  const database = await (flags.dryRun ? findDatabase : openExisting)(data);
  const report = await importHistory({ file, ...flags }, database).finally(() => database?.close());
  console.log(json ? JSON.stringify(report) : describe(report, flags.dryRun ? 'Would import' : 'Imported'));
}

export async function runHistoryClear({ data }: HistoryFlags): Promise<void> {
  const database = await openExisting(data);
  console.log(`Imported orders forgotten: ${await clearHistory(database).finally(() => database.close())}.`);
}

function describe(
  { orders, lines, customers, first, last, unknownProducts, skipped }: HistoryReport,
  verb: string,
): string {
  const text = [
    `${verb} orders from ${dayOf(first)} to ${dayOf(last)}.`,
    `Orders: ${orders}. Lines: ${lines}. Customers: ${customers}.`,
  ];
  if (unknownProducts.length > 0) {
    text.push(
      `Products not in the catalog: ${unknownProducts.length}, such as ${unknownProducts.slice(0, LISTED).map(quote).join(', ')}.`,
    );
  }
  if (skipped.length > 0) text.push(`Rows skipped: ${skipped.length}. --json lists them all.`);
  return [...text, ...skipped.slice(0, LISTED).map(({ row, reason }) => `  Row ${row}: ${reason}`)].join(
    '\n',
  );
}

/** In local time, as a date without a zone was read. Swedish writes dates as ISO 8601 does. */
function dayOf(time: string): string {
  return new Date(time).toLocaleDateString('sv');
}
