import { resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { describeReport } from '../catalog/import/describe-report.ts';
import { importCatalog, type ImportOptions, type ImportProgress } from '../catalog/import/import-catalog.ts';
import { type CatalogFile, importOptionsOf } from '../catalog/import/settings.ts';
import { loadShop } from '../config/shop.ts';
import { UserError } from '../errors.ts';
import { findDatabase, openOrCreateDatabase } from './shop-database.ts';

export interface ImportFlags extends Omit<ImportOptions, keyof CatalogFile>, Omit<CatalogFile, 'file'> {
  data: string;
  shop?: string;
  json?: boolean;
}

export async function runImport(file: string, flags: ImportFlags): Promise<void> {
  // By default V8 lets the heap reach four times its live size, which doubles a large import's peak memory.
  setFlagsFromString('--heap-growing-percent=25');
  const shop = flags.shop === undefined ? undefined : await loadShop(flags.shop);
  const currency = flags.currency ?? shop?.currency;
  if (shop && shop.currency !== currency)
    throw new UserError(`${shop.name} sells in ${shop.currency}, not ${currency}.`);

  const own = resolve(file) === shop?.catalog?.file ? shop.catalog : undefined;
  const database = await (flags.dryRun ? findDatabase : openOrCreateDatabase)(flags.data);
  const progress = process.stderr.isTTY ? progressLine() : undefined;
  try {
    const report = await importCatalog({
      ...importOptionsOf({ ...own, ...flags, file }),
      currency,
      database,
      source: flags.source ?? (own && 'shop'),
      onProgress: progress?.show,
    }).finally(progress?.clear);
    console.log(flags.json ? JSON.stringify(report) : describeReport(report));
  } finally {
    await database?.close();
  }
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
