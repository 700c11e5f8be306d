import type { Sql } from '../../db/database.ts';
import type { Stocked, StoredProduct } from '../product.ts';
import { type Figures, figuresOf } from './figures.ts';
import { findWithVariants } from './search-store.ts';

/** A plain product or a family as it is on sale now. It holds costs and counts: show buyers chosen fields only. */
export interface Listing extends Figures {
  product: StoredProduct;
  /** What can go in a cart: the variants on sale, or the plain product itself. */
  variants: Stocked[];
}

/** In the order of the ids, without those that are unknown, off sale or a variant's. */
export async function findListings(sql: Sql, ids: readonly string[], now: number): Promise<Listing[]> {
  const onSale = (await findWithVariants(sql, ids)).filter((product) => product.active);
  return ids.flatMap((id) => {
    const product = onSale.find((candidate) => candidate.id === id);
    if (!product || product.kind === 'variant') return [];
    const variants =
      product.kind === 'family'
        ? onSale.filter(
            (variant): variant is Stocked => variant.kind === 'variant' && variant.familyId === id,
          )
        : [product];
    const figures = figuresOf(variants, now);
    return figures ? [{ product, variants, ...figures }] : [];
  });
}
