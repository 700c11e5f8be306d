import { documentOf, findProducts } from '../catalog/product-store.ts';
import { bumpCatalogRevision } from '../catalog/revision-store.ts';
import type { Database } from '../db/database.ts';
import { setDocument, setStock } from '../inventory/inventory-store.ts';
import { randomId } from '../secrets/tokens.ts';
import type { Answers } from './answer-schemas.ts';
import { findTallies } from './hand-over-store.ts';
import type { StockQuestion } from './interfaces.ts';
import type { OwnSystems } from './own-systems.ts';

/**
 * Writes the shop's price and stock into the catalog, so that reservations guard its units as they do any others.
 * Its count may lack any order that it had not answered when it was asked, so those units are taken off.
 */
export async function refreshStock(
  database: Database,
  systems: OwnSystems,
  question: StockQuestion,
): Promise<Answers['stock']> {
  const ids = question.items.map(({ productId }) => productId);
  const askedAt = Date.now();
  const before = await findTallies(database.read, ids);
  // A new key each time, since a count that was replayed would be older than those tallies.
  const answer = await systems.ask('stock', question, randomId('stock'));

  await database.transaction(async (sql) => {
    const [products, now] = [await findProducts(sql, ids), await findTallies(sql, ids)];
    for (const { productId: id, price, stock } of answer.items) {
      const product = products.get(id);
      if (!product || product.kind === 'family') continue;
      const uncounted = (now.get(id)?.sold ?? 0) - (before.get(id)?.settled ?? 0);
      const isLatest = await setStock(sql, id, stock === 'untracked' ? null : stock - uncounted, askedAt);
      if (!isLatest || price === undefined || (price === product.price && !product.sale)) continue;
      await setDocument(sql, id, documentOf({ ...product, price, sale: undefined }));
      await bumpCatalogRevision(sql);
    }
  });
  return answer;
}
