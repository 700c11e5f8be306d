import { createHash } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { saveProduct } from '../../catalog/product-store.ts';
import type { Sellable } from '../../catalog/product.ts';
import { CatalogIndex } from '../../catalog/search/catalog-index.ts';
import { openShopDatabase } from '../../db/shop-database.ts';
import { UserError } from '../../errors.ts';
import type { StoredBasket } from '../basket-store.ts';
import { saveHistory } from '../history/import-history.ts';
import { type RecommendationQuestion, Recommender } from '../recommender.ts';
import { baselines, type Method } from './baselines.ts';

const TRAINING_SHARE = 0.8;
const CUTOFF = 5;

export interface Trial {
  products: readonly Sellable[];
  /** In time order. */
  baskets: readonly StoredBasket[];
  seed: number;
}

export interface Measures {
  hit5: number;
  ndcg5: number;
}

export interface Case {
  question: RecommendationQuestion;
  hidden: string;
}

/** Learns from the first baskets, then asks each method for an item hidden from each later one. */
export async function evaluate(
  { products, baskets, seed }: Trial,
  log: Logger,
): Promise<Record<string, Measures>> {
  const training = baskets.slice(0, Math.floor(baskets.length * TRAINING_SHARE));
  const cases = baskets.slice(training.length).flatMap((basket) => caseOf(basket, seed) ?? []);
  if (cases.length === 0)
    throw new UserError(
      'None of the last fifth of the baskets has two products, so there is nothing to test.',
    );

  const results: Record<string, Measures> = {};
  for (const [name, method] of Object.entries(baselines(products, training)))
    results[name] = await measure(method, cases);
  results.evertill = await inScratchShop(products, training, log, (recommender) =>
    measure(
      async (question) => (await recommender.candidates(question, CUTOFF)).map((each) => each.productId),
      cases,
    ),
  );
  return results;
}

export function caseOf({ id, customerId, productIds }: StoredBasket, seed: number): Case | undefined {
  const [hidden, ...cart] = productIds
    .map((productId) => ({
      productId,
      key: createHash('sha256').update(`${seed}:${id}:${productId}`).digest('hex'),
    }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ productId }) => productId);
  return hidden === undefined || cart.length === 0
    ? undefined
    : { hidden, question: { productIds: cart, customerId } };
}

export async function measure(method: Method, cases: readonly Case[]): Promise<Measures> {
  let [hits, gain] = [0, 0];
  for (const { question, hidden } of cases) {
    let rank = 0;
    for (const id of await method(question)) {
      rank++;
      if (id === hidden) [hits, gain] = [hits + 1, gain + 1 / Math.log2(rank + 1)];
      if (rank === CUTOFF) break;
    }
  }
  return { hit5: hits / cases.length, ndcg5: gain / cases.length };
}

/** The recommender that serves checkouts, on a database that holds the training baskets and no others. */
async function inScratchShop(
  products: readonly Sellable[],
  training: readonly StoredBasket[],
  log: Logger,
  use: (recommender: Recommender) => Promise<Measures>,
): Promise<Measures> {
  const folder = await mkdtemp(join(tmpdir(), 'evertill-eval-'));
  const database = await openShopDatabase(folder);
  const index = new CatalogIndex(database.read, log);
  const recommender = new Recommender(database.read, index, log);
  try {
    await database.transaction(async (sql) => {
      for (const product of products) await saveProduct(sql, product);
    });
    await saveHistory(database, training);
    await recommender.catchUp();
    return await use(recommender);
  } finally {
    await Promise.all([recommender.close(), index.close()]);
    await database.close();
    await rm(folder, { recursive: true });
  }
}
