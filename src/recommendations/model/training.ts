import type { Pace } from '../../pace.ts';
import type { Basket } from '../basket.ts';
import { Blend, type Lesson } from './blend.ts';
import type { LookAlikes } from './look-alikes.ts';
import { seededRandom, shuffled } from './random.ts';
import { Retrieval, type Retrieved } from './retrieval.ts';
import { countSales, slotsOf } from './sales.ts';

const TAUGHT_SHARE = 0.2;
const MAX_TAUGHT_BASKETS = 2500;
const LESSONS_PER_BASKET = 6;
const MIN_LESSONS = 300;
/** One basket in this many is kept back, to check the blend on. */
const CHECK_EVERY = 10;

export const MIN_BASKETS_TO_LEARN = 500;

export function signalsIn(shortlist: readonly Retrieved[]): Float32Array {
  const width = shortlist[0]?.signals.length ?? 0;
  const packed = new Float32Array(shortlist.length * width);
  shortlist.forEach(({ signals }, row) => packed.set(signals, row * width));
  return packed;
}

/**
 * Learns to find an item hidden from one of the latest baskets, knowing only the baskets before those.
 * Gives nothing when there is too little to learn from, or when the fixed weights do as well.
 */
export async function learnBlend(
  lookAlikes: LookAlikes,
  baskets: readonly Basket[],
  pace: Pace,
): Promise<Blend | undefined> {
  const { snapshot } = lookAlikes;
  const known = baskets.length - Math.min(MAX_TAUGHT_BASKETS, Math.floor(baskets.length * TAUGHT_SHARE));
  const retrieval = new Retrieval(lookAlikes, await countSales(snapshot, baskets.slice(0, known), pace));
  const random = seededRandom();
  const taught: Lesson[] = [];
  const keptBack: (Lesson & { priors: number[] })[] = [];
  for (const [place, { productIds, customerId }] of baskets.slice(known).entries()) {
    const slots = slotsOf(snapshot, productIds);
    if (slots.length < 2) continue;
    for (const hidden of shuffled(slots, random).slice(0, LESSONS_PER_BASKET)) {
      const shortlist = retrieval.shortlist(
        { slots: slots.filter((slot) => slot !== hidden), customerId },
        () => true,
      );
      const bought = shortlist.findIndex(({ slot }) => slot === hidden);
      await pace();
      if (bought < 0) continue;
      const lesson = { signals: signalsIn(shortlist), rows: shortlist.length, bought };
      if (place % CHECK_EVERY === 0)
        keptBack.push({ ...lesson, priors: shortlist.map(({ prior }) => prior) });
      else taught.push(lesson);
    }
  }
  const [first] = taught;
  if (!first || taught.length < MIN_LESSONS) return undefined;
  const blend = await Blend.fit(taught, first.signals.length / first.rows, pace);

  let lead = 0;
  for (const { signals, priors, bought } of keptBack) {
    const learned = priors.map((_, row) => blend.score(signals, row));
    lead += 1 / rankIn(learned, bought) - 1 / rankIn(priors, bought);
    await pace();
  }
  return lead > 0 ? blend : undefined;
}

function rankIn(scores: readonly number[], row: number): number {
  return scores.filter((score) => score >= (scores[row] ?? 0)).length;
}
