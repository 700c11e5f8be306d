import { setTimeout as sleep } from 'node:timers/promises';
import { everyProduct } from '../../catalog/search/search-store.ts';
import type { Database, Sql } from '../../db/database.ts';
import { bumpHistoryRevision, deletePastOrders, savePastOrder, type StoredBasket } from '../basket-store.ts';
import { type HistoryFile, readHistory } from './read-history.ts';
import type { Skipped } from './read-rows.ts';

const ORDERS_AT_ONCE = 1000;

export interface HistoryReport {
  orders: number;
  lines: number;
  customers: number;
  /** ISO 8601, in UTC. */
  first: string;
  last: string;
  /** Neither an id nor a SKU in today's catalog. They are kept, and count once a product has that id. */
  unknownProducts: string[];
  skipped: Skipped[];
}

/** Reads the whole file before it writes. Without a database, or on a dry run, it writes nothing. */
export async function importHistory(
  options: HistoryFile & { dryRun?: boolean },
  database: Database | undefined,
): Promise<HistoryReport> {
  const { orders, skipped } = await readHistory(options);
  const ids = database ? await idsByIdOrSku(database.read) : new Map<string, string>();
  const unknown = new Set<string>();
  const customers = new Set<string>();
  let [lines, first, last] = [0, Infinity, -Infinity];
  for (const order of orders) {
    for (const written of order.productIds) if (!ids.has(written)) unknown.add(written);
    order.productIds = order.productIds.map((written) => ids.get(written) ?? written);
    if (order.customerId) customers.add(order.customerId);
    lines += order.productIds.length;
    [first, last] = [Math.min(first, order.placedAt), Math.max(last, order.placedAt)];
  }
  if (database && !options.dryRun) await saveHistory(database, orders);
  return {
    orders: orders.length,
    lines,
    customers: customers.size,
    first: new Date(first).toISOString(),
    last: new Date(last).toISOString(),
    unknownProducts: [...unknown],
    skipped,
  };
}

/** An order replaces a stored one with its id, so a run that was cut short can simply be repeated. */
export async function saveHistory(database: Database, orders: readonly StoredBasket[]): Promise<void> {
  for (let from = 0; from < orders.length; from += ORDERS_AT_ONCE) {
    const start = performance.now();
    await database.transaction(async (sql) => {
      for (const order of orders.slice(from, from + ORDERS_AT_ONCE)) await savePastOrder(sql, order);
    });
    // Checkouts in other processes poll for the write lock, so it is left free for as long as it was held.
    await sleep(performance.now() - start);
  }
  await database.transaction(bumpHistoryRevision);
}

/** Returns how many orders were forgotten. */
export function clearHistory(database: Database): Promise<number> {
  return database.transaction(async (sql) => {
    await bumpHistoryRevision(sql);
    return deletePastOrders(sql);
  });
}

export async function idsByIdOrSku(sql: Sql): Promise<Map<string, string>> {
  const ids = new Map<string, string>();
  for await (const product of everyProduct(sql)) {
    ids.set(product.id, product.id);
    if (product.kind !== 'family' && product.sku && !ids.has(product.sku)) ids.set(product.sku, product.id);
  }
  return ids;
}
