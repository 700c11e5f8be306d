import type { Blend } from './blend.ts';
import type { Cart, Evidence, Retrieval } from './retrieval.ts';
import { signalsIn } from './training.ts';

export interface Ranked {
  slot: number;
  /** As a fraction of the best score for this cart. */
  score: number;
  evidence: Evidence;
}

/** The shortlist from best to worst, and then anything else that can be offered. */
export function* rank(
  retrieval: Retrieval,
  blend: Blend | undefined,
  cart: Cart,
  canOffer: (slot: number) => boolean,
): Generator<Ranked, void> {
  const shortlist = retrieval.shortlist(cart, canOffer);
  const signals = signalsIn(blend ? shortlist : []);
  const ranked = shortlist
    .map(({ slot, prior, evidence }, row) => ({
      slot,
      evidence,
      score: blend ? Math.exp(blend.score(signals, row)) : prior,
    }))
    .sort((a, b) => b.score - a.score);
  for (const each of ranked) yield { ...each, score: each.score / (ranked[0]?.score || 1) };

  const passed = new Set([...cart.slots, ...shortlist.map(({ slot }) => slot)]);
  for (let slot = 0; slot < retrieval.lookAlikes.snapshot.entries.length; slot++) {
    if (!passed.has(slot) && canOffer(slot)) yield { slot, score: 0, evidence: { kind: 'in_stock' } };
  }
}
