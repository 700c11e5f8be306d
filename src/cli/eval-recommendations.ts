import { pino } from 'pino';
import { UserError } from '../errors.ts';
import { evaluate } from '../recommendations/eval/evaluate.ts';
import { readProducts } from '../recommendations/eval/read-products.ts';
import { readHistory } from '../recommendations/history/read-history.ts';
import type { Skipped } from '../recommendations/history/read-rows.ts';

export interface RecommendationFlags {
  products: string;
  baskets: string;
  seed: number;
  json?: boolean;
}

export async function evalRecommendations({ seed, json, ...files }: RecommendationFlags): Promise<void> {
  const { products } = warningOfSkips(files.products, await readProducts(files.products));
  const { orders } = warningOfSkips(files.baskets, await readHistory({ file: files.baskets }));
  const ids = new Set(products.map(({ id }) => id));
  if (!orders.some(({ productIds }) => productIds.some((id) => ids.has(id)))) {
    throw new UserError(`No product in ${files.baskets} has its id in ${files.products}.`);
  }
  const baskets = orders.sort((a, b) => a.placedAt - b.placedAt);
  const results = await evaluate({ products, baskets, seed }, pino(process.stderr));
  if (json) return console.log(JSON.stringify(results));
  console.log(`${'Method'.padEnd(22)}Hit@5  NDCG@5`);
  for (const [method, { hit5, ndcg5 }] of Object.entries(results)) {
    console.log(`${method.padEnd(22)}${hit5.toFixed(3)}  ${ndcg5.toFixed(3)}`);
  }
}

function warningOfSkips<Read extends { skipped: Skipped[] }>(file: string, read: Read): Read {
  const [first] = read.skipped;
  if (first)
    console.error(`${file}: skipped ${read.skipped.length}, starting with row ${first.row}: ${first.reason}`);
  return read;
}
