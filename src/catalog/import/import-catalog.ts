import type { Database } from '../../db/database.ts';
import { readSetting } from '../../db/settings-store.ts';
import { UserError } from '../../errors.ts';
import type { Amount } from '../../money/arithmetic.ts';
import { findProduct } from '../product-store.ts';
import { availableUnits, priceAt } from '../product.ts';
import { assemble, type Catalog, type KnownProducts } from './assemble.ts';
import { type Changes, type Plan, planChanges, snapshotStock } from './changes.ts';
import { type Details, Draft, type RowNote } from './draft.ts';
import { readFile } from './files/read-file.ts';
import type { TextOptions } from './files/text.ts';
import type { Conventions } from './formats/format.ts';
import type { DecimalMark } from './numbers.ts';
import { PriceReader } from './prices.ts';
import { Publication } from './publish.ts';
import { Shelf } from './shelf.ts';

export interface ImportProgress {
  step: 'reading' | 'staging';
  /** From 0 to 1. */
  fraction: number;
}

export interface ImportOptions extends TextOptions, Conventions {
  /** It must agree with the currency in the database's settings. */
  currency?: string;
  /** Only a dry run can do without one. */
  database?: Database;
  /** Products of this source that the file no longer lists go off sale. Defaults to the format's name. */
  source?: string;
  dryRun?: boolean;
  replaceStock?: boolean;
  /** The file is only part of the source: take nothing off sale. */
  keepMissing?: boolean;
  /** Accept a file that takes most of its source off sale. */
  allowShrink?: boolean;
  /** Sell at a price of zero. */
  allowFree?: boolean;
  decimalMark?: DecimalMark;
  onProgress?: (progress: ImportProgress) => void;
}

export interface ImportReport {
  format: string;
  source: string;
  /** Null for a dry run in which neither the shop nor the file names one. */
  currency: string | null;
  dryRun: boolean;
  plain: number;
  families: number;
  variants: number;
  /** Plain products and variants that are on sale and in stock, by the file's own figures. */
  purchasable: number;
  /** Every plain product and variant, on sale or not, at today's price. */
  items: { id: string; price: Amount }[];
  skipped: RowNote[];
  /** Rows that were imported, but not quite as written. */
  warnings: RowNote[];
  /** Absent without a database. */
  changes?: Changes;
  /** Why a real import would refuse the file that this dry run read. */
  refusal?: string;
  /** How long the final transaction kept other writers waiting. */
  lockMilliseconds?: number;
}

/** Imports all of a catalog file or none of it. Throws a UserError for a file that it refuses. */
export async function importCatalog(options: ImportOptions): Promise<ImportReport> {
  const currency = await agreedCurrency(options);
  const shelf = new Shelf<Details>();
  try {
    return await importFile({ ...options, currency }, shelf);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${options.file} was not imported. ${error.message}`);
  } finally {
    shelf.close();
  }
}

async function agreedCurrency({ currency, database, dryRun }: ImportOptions): Promise<string | undefined> {
  const stored = database && (await readSetting(database.read, 'currency'));
  if (stored && currency && stored !== currency) {
    throw new UserError(`The shop in this data folder sells in ${stored}, not ${currency}.`);
  }
  if (dryRun || stored || currency) return stored ?? currency;
  throw new UserError("The shop's currency is not known yet. Pass --shop DIR or --currency XXX.");
}

async function importFile(options: ImportOptions, shelf: Shelf<Details>): Promise<ImportReport> {
  const { database, dryRun = false, onProgress } = options;
  if (!database && !dryRun) throw new TypeError('Only a dry run can do without a database');
  const publication = database && !dryRun ? await Publication.begin(database) : undefined;
  const snapshot = database && (await snapshotStock(database.read));
  const { catalog, report } = await readCatalog(options, new Draft(shelf), {
    has: (id) => snapshot?.has(id) ?? false,
    find: async (id) => database && (await findProduct(database.read, id)),
  });
  if (!database || !snapshot) return report;

  const { source } = report;
  const plan = await planChanges(database.read, catalog, { ...options, source, snapshot, shelf });
  const refusal = options.allowShrink ? undefined : shrinkRefusal(plan, catalog, source);
  if (!publication) return { ...report, changes: plan.changes, refusal };
  if (refusal) throw new UserError(refusal);
  const held = await publication.publish(plan, report, (fraction) =>
    onProgress?.({ step: 'staging', fraction }),
  );
  return { ...report, changes: plan.changes, lockMilliseconds: Math.round(held) };
}

async function readCatalog(
  options: ImportOptions,
  draft: Draft,
  known: KnownProducts,
): Promise<{ catalog: Catalog; report: ImportReport }> {
  const shape = await readFile(options, draft, (fraction) =>
    options.onProgress?.({ step: 'reading', fraction }),
  );
  const prices = new PriceReader(draft.offers, options);
  const decimalMark = prices.decimalMark ?? (shape.delimiter === ';' ? ',' : '.');
  const catalog = await assemble(
    { draft, prices, decimalMark, allowFree: options.allowFree ?? false },
    known,
  );

  const sellables = catalog.sellables.map(({ product }) => product);
  const inOrder = (notes: RowNote[]): RowNote[] => notes.sort((a, b) => a.row - b.row);
  const skipped = inOrder(draft.skipped);
  if (sellables.length === 0) {
    const cause = skipped[0]
      ? ` Row ${skipped[0].row} is the first that was skipped: ${skipped[0].reason}.`
      : '';
    throw new UserError(`The file lists no product that can be sold.${cause}`);
  }
  const now = Date.now();
  const variants = sellables.filter(({ kind }) => kind === 'variant').length;
  const report: ImportReport = {
    format: shape.format,
    source: options.source ?? shape.format,
    currency: prices.currency ?? null,
    dryRun: options.dryRun ?? false,
    plain: sellables.length - variants,
    families: catalog.families.length,
    variants,
    purchasable: sellables.filter((product) => availableUnits(product) > 0).length,
    items: sellables.map((product) => ({ id: product.id, price: priceAt(product, now) })),
    skipped,
    warnings: inOrder(draft.warnings),
  };
  return { catalog, report };
}

/** A file cut between two rows looks whole. Only its size gives it away. */
function shrinkRefusal({ sellablesLost }: Plan, { sellables }: Catalog, source: string): string | undefined {
  if (sellablesLost <= sellables.length) return undefined;
  return (
    `It would take ${sellablesLost} products off sale and lists only ${sellables.length}, so it may be cut short. ` +
    `If it is whole, import it with --source ${source} --allow-shrink; if it is meant as a part, with --keep-missing.`
  );
}
