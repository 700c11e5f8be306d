import { z } from 'zod';
import type { Sellable } from '../catalog/product.ts';
import type { Amount } from '../money/arithmetic.ts';
import { hasTag } from './floor.ts';
import type { PromotionRules } from './settings.ts';

export const DAY_MS = 86_400_000;
const PEAK_DAYS = 3;
const SHOULDER_DAYS = 14;

/** None of these depends on the cart, the buyer or how many checkouts have been opened. */
export const signalsSchema = z.object({
  stock: z.enum(['high', 'low']),
  competition: z.enum(['above', 'at', 'below', 'unknown']),
  season: z.enum(['before', 'peak', 'after', 'off']),
  lifeCycle: z.enum(['new', 'mature', 'clearance']),
  demand: z.enum(['rising', 'flat', 'slowing']),
});

export type Signals = z.output<typeof signalsSchema>;

/** How many orders held a product in the last seven days, and in the seven before. */
export interface Sales {
  thisWeek: number;
  lastWeek: number;
}

export interface Market {
  price: Amount;
  cheapestRival: Amount | undefined;
  sales: Sales;
  now: number;
}

export function signalsOf(
  rules: PromotionRules,
  product: Pick<Sellable, 'stock' | 'tags'>,
  market: Market,
): Signals {
  const age = hasTag(product, rules.newTag) ? 'new' : 'mature';
  return {
    stock: (product.stock ?? Infinity) > rules.highStockAbove ? 'high' : 'low',
    competition: competitionOf(market),
    season: seasonOf(rules.seasons, market.now),
    lifeCycle: hasTag(product, rules.clearanceTag) ? 'clearance' : age,
    demand: demandOf(market.sales),
  };
}

/** Within one percent is level. */
function competitionOf({ price, cheapestRival }: Market): Signals['competition'] {
  if (cheapestRival === undefined) return 'unknown';
  if (Math.abs(price - cheapestRival) * 100 <= cheapestRival) return 'at';
  return price > cheapestRival ? 'above' : 'below';
}

function seasonOf(seasons: readonly string[], now: number): Signals['season'] {
  const year = new Date(now).getUTCFullYear();
  const daysSince = seasons
    .flatMap((day) => [year - 1, year, year + 1].map((each) => Date.parse(`${each}-${day}T00:00:00Z`)))
    .map((peak) => Math.floor((now - peak) / DAY_MS));
  const [nearest = Infinity] = daysSince.sort((a, b) => Math.abs(a) - Math.abs(b));
  if (Math.abs(nearest) <= PEAK_DAYS) return 'peak';
  if (Math.abs(nearest) > PEAK_DAYS + SHOULDER_DAYS) return 'off';
  return nearest < 0 ? 'before' : 'after';
}

/** A change counts past two standard deviations of chance, so that a few orders are no trend. */
function demandOf({ thisWeek, lastWeek }: Sales): Signals['demand'] {
  if (Math.abs(thisWeek - lastWeek) <= 2 * Math.sqrt(thisWeek + lastWeek)) return 'flat';
  return thisWeek > lastWeek ? 'rising' : 'slowing';
}
