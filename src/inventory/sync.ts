import { documentOf, findProducts } from '../catalog/product-store.ts';
import { repriced, type Stocked } from '../catalog/product.ts';
import { bumpCatalogRevision } from '../catalog/revision-store.ts';
import { type Units, unitsOf } from '../checkout/reservation-store.ts';
import type { Database, Sql } from '../db/database.ts';
import type { Amount } from '../money/arithmetic.ts';
import { positionBefore } from '../order-export/feed-store.ts';
import { placementsAfter } from '../order-export/placements.ts';
import { listHeldOrders } from '../orders/order-store.ts';
import type { Order } from '../orders/order.ts';
import { adjustStock, findReceipt, saveReceipt, setDocument, setStock } from './inventory-store.ts';

/** How long a key is remembered. It is also the age at which a count is refused. */
export const SYNC_WINDOW_MS = 7 * 86_400_000;

export interface ItemUpdate {
  id: string;
  /** Units left to sell at `countedAt`. */
  stock?: number;
  adjust?: number;
  price?: Amount;
}

export interface InventoryUpdate {
  key: string;
  fingerprint: string;
  items: ItemUpdate[];
  countedAt: number;
  /** The counts allow for the orders up to this feed position. Without it, for those placed before `countedAt`. */
  orderCursor?: number;
}

export const SKIP_REASONS = ['unknown_product', 'is_family', 'stock_not_tracked', 'count_outdated'] as const;

export interface Receipt {
  fingerprint: string;
  updated: number;
  skipped: { id: string; reason: (typeof SKIP_REASONS)[number] }[];
}

/** Applies an update once. A key that has been used gets its first receipt, whose fingerprint the caller compares. */
export async function syncInventory(database: Database, update: InventoryUpdate): Promise<Receipt> {
  const { key, fingerprint, items, countedAt, orderCursor } = update;
  const hasCounts = items.some(({ stock }) => stock !== undefined);
  const sales = hasCounts
    ? new Sales(orderCursor ?? (await positionBefore(database.read, countedAt)))
    : undefined;
  // Most of the reading happens before the write lock is taken, and only the last moments' under it.
  await sales?.catchUp(database.read);

  return database.transaction(async (sql) => {
    const earlier = await findReceipt<Receipt>(sql, key);
    if (earlier) return earlier;
    await sales?.catchUp(sql);
    await sales?.addHeld(sql);
    const products = await findProducts(
      sql,
      items.map(({ id }) => id),
    );

    const skipped: Receipt['skipped'] = [];
    let isRepriced = false;
    for (const item of items) {
      const { id, price } = item;
      const product = products.get(id);
      if (!product || product.kind === 'family') {
        skipped.push({ id, reason: product ? 'is_family' : 'unknown_product' });
        continue;
      }
      const reason = await restock(sql, product, item, countedAt, sales?.units.get(id) ?? 0);
      if (reason) skipped.push({ id, reason });
      else if (price !== undefined && price !== product.price) {
        await setDocument(sql, id, documentOf(repriced(product, price)));
        isRepriced = true;
      }
    }
    if (isRepriced) await bumpCatalogRevision(sql);

    const receipt = { fingerprint, updated: items.length - skipped.length, skipped };
    await saveReceipt(sql, key, receipt, Date.now() + SYNC_WINDOW_MS);
    return receipt;
  });
}

async function restock(
  sql: Sql,
  product: Stocked,
  { id, stock, adjust }: ItemUpdate,
  countedAt: number,
  soldSince: number,
): Promise<Receipt['skipped'][number]['reason'] | undefined> {
  if (stock !== undefined) {
    return (await setStock(sql, id, stock - soldSince, countedAt)) ? undefined : 'count_outdated';
  }
  if (adjust === undefined) return undefined;
  if (product.stock === null) return 'stock_not_tracked';
  await adjustStock(sql, id, adjust);
  return undefined;
}

/** The units in orders that a count knows nothing of. */
class Sales {
  readonly units: Units = new Map();

  constructor(private position: number) {}

  async catchUp(sql: Sql): Promise<void> {
    for await (const { position, order } of placementsAfter(sql, this.position)) {
      this.position = position;
      if (order.status !== 'canceled') this.add(order);
    }
  }

  /** A held order has taken its stock, but is not in the feed yet. */
  async addHeld(sql: Sql): Promise<void> {
    for (const order of await listHeldOrders(sql)) this.add(order);
  }

  private add({ checkout }: Order): void {
    for (const [id, quantity] of unitsOf(checkout.quote)) {
      this.units.set(id, (this.units.get(id) ?? 0) + quantity);
    }
  }
}
