import type { Sql } from '../../db/database.ts';
import { documentOf } from '../product-store.ts';
import type { Product } from '../product.ts';
import { pagesOf } from '../../pace.ts';
import { type Catalog, withDetails } from './assemble.ts';
import type { Details } from './draft.ts';
import { findDocuments, listStock, type StagedProduct, type StockRow } from './import-store.ts';
import type { Shelf } from './shelf.ts';

const PAGE = 500;

/** The ids of products, families included, by what an import does to them. */
export interface Changes {
  added: string[];
  changed: string[];
  /** On sale until now, and no longer in the file. */
  takenOffSale: string[];
  unchanged: number;
  /** How many products keep a stored count that differs from the file's. */
  stockKept: number;
}

export type StockSnapshot = ReadonlyMap<string, StockRow>;

export interface Comparison {
  source: string;
  snapshot: StockSnapshot;
  shelf: Shelf<Details>;
  replaceStock?: boolean;
  keepMissing?: boolean;
}

export interface Plan {
  changes: Changes;
  /** How many plain products and variants would leave the sale. */
  sellablesLost: number;
  /** Each is built only when it is staged, so that the documents are never all in memory. */
  writes: (() => StagedProduct)[];
}

export async function snapshotStock(sql: Sql): Promise<StockSnapshot> {
  const snapshot = new Map<string, StockRow>();
  for (let after: string | undefined = ''; after !== undefined;) {
    const rows: StockRow[] = await listStock(sql, after, 10 * PAGE);
    for (const row of rows) snapshot.set(row.id, row);
    after = rows.at(-1)?.id;
  }
  return snapshot;
}

/** Compares a file's products with the stored ones. It only reads, so it holds up no sale. */
export async function planChanges(sql: Sql, catalog: Catalog, comparison: Comparison): Promise<Plan> {
  const { source, snapshot, shelf, replaceStock, keepMissing } = comparison;
  const changes: Changes = { added: [], changed: [], takenOffSale: [], unchanged: 0, stockKept: 0 };
  const plan: Plan = { changes, sellablesLost: 0, writes: [] };
  const entries = [...catalog.families, ...catalog.sellables];

  for (const page of pagesOf(entries, PAGE)) {
    const storedIds = page.map(({ product }) => product.id).filter((id) => snapshot.has(id));
    const documents = await findDocuments(sql, storedIds);
    for (const entry of page) {
      const { product, markedSoldOut = false } = entry;
      const stored = snapshot.get(product.id);
      const hasStock = product.kind !== 'family' && !entry.countUnknown;
      const replaced = replaceStock && hasStock ? (stored?.stock ?? null) : null;
      const write = (): StagedProduct => staged(withDetails(entry, shelf), markedSoldOut, replaced);
      if (stored && isCounted(stored) && !replaceStock && hasStock) {
        changes.stockKept += Number(product.stock !== stored.stock);
      }
      if (stored?.source === source && isSame(write(), stored, documents.get(product.id))) {
        changes.unchanged += 1;
      } else {
        (stored ? changes.changed : changes.added).push(product.id);
        plan.writes.push(write);
      }
    }
  }
  if (keepMissing) return plan;

  const listed = new Set(entries.map(({ product }) => product.id));
  const missing = [...snapshot.values()].filter((row) => row.source === source && !listed.has(row.id));
  for (const page of pagesOf(missing, PAGE)) {
    const documents = await findDocuments(
      sql,
      page.map(({ id }) => id),
    );
    for (const { id, stock, marked_sold_out } of page) {
      const product = JSON.parse(documents.get(id) ?? '{}') as Product;
      if (!product.active) continue;
      changes.takenOffSale.push(id);
      if (product.kind !== 'family') plan.sellablesLost += 1;
      plan.writes.push(() => ({
        ...staged({ ...product, active: false }, marked_sold_out === 1, null),
        stock,
      }));
    }
  }
  return plan;
}

function staged(product: Product, markedSoldOut: boolean, replacesStock: number | null): StagedProduct {
  const sellable = product.kind === 'family' ? undefined : product;
  return {
    id: product.id,
    familyId: sellable?.familyId,
    document: documentOf(product),
    stock: sellable?.stock ?? null,
    markedSoldOut,
    replacesStock,
  };
}

function isCounted({ stock, marked_sold_out }: StockRow): boolean {
  return stock !== null && !(marked_sold_out === 1 && stock <= 0);
}

function isSame(product: StagedProduct, stored: StockRow, document: string | undefined): boolean {
  const keepsStock = isCounted(stored) && product.replacesStock === null;
  const hasSameStock =
    product.stock === stored.stock && Number(product.markedSoldOut) === stored.marked_sold_out;
  return product.document === document && (keepsStock || hasSameStock);
}
