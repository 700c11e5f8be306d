import { z } from 'zod';
import { findProduct } from '../../src/catalog/product-store.ts';
import { allDifferent } from '../../src/config/fields.ts';
import type { Sql } from '../../src/db/database.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { MAX_AMOUNT } from '../../src/money/arithmetic.ts';
import {
  deleteCompetitorPrices,
  findCompetitorPrices,
  saveCompetitorPrice,
} from '../../src/promotions/promotion-store.ts';
import { type AdminRoute, found, noInput, route, time, timeOf } from './route.ts';

const seen = z.strictObject({
  competitor: z.string().trim().min(1).max(256),
  price: z.int().min(1).max(MAX_AMOUNT),
});
const output = z.object({ data: z.array(z.object({ ...seen.shape, seen_at: time })) });

export const promotionRoutes: AdminRoute[] = [
  route({
    method: 'put',
    path: '/products/:id/competitor_prices',
    summary: "Replace what competitors charge for a plain product or a variant, in the shop's currency.",
    input: z.strictObject({
      prices: z
        .array(seen)
        .max(100)
        .refine(
          (prices) => allDifferent(prices, ({ competitor }) => competitor),
          'Name each competitor once',
        ),
    }),
    output,
    handle: ({ database }, { id, input }) =>
      database.transaction(async (sql) => {
        await requireSellable(sql, id);
        await deleteCompetitorPrices(sql, id);
        for (const price of input.prices)
          await saveCompetitorPrice(sql, id, { ...price, seenAt: Date.now() });
        return pricesOf(sql, id);
      }),
  }),
  route({
    method: 'get',
    path: '/products/:id/competitor_prices',
    summary: 'Read what competitors charge for a product, cheapest first.',
    input: noInput,
    output,
    async handle({ database }, { id }) {
      await requireSellable(database.read, id);
      return pricesOf(database.read, id);
    },
  }),
];

async function requireSellable(sql: Sql, id: string): Promise<void> {
  if (found(await findProduct(sql, id), 'product').kind === 'family')
    throw new HttpError(400, 'variant_required', 'A family has no price. Name one of its variants.');
}

async function pricesOf(sql: Sql, id: string): Promise<z.output<typeof output>> {
  const prices = await findCompetitorPrices(sql, id);
  return { data: prices.map(({ seenAt, ...price }) => ({ ...price, seen_at: timeOf(seenAt) })) };
}
