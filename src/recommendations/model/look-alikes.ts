import type { Snapshot } from '../../catalog/search/snapshot.ts';
import { wordsOf } from '../../catalog/search/words.ts';
import { type Neighbours, neighboursIn, Tally } from './tally.ts';

const KEPT_PER_LISTING = 40;
const MAX_REMEMBERED = 20_000;

/** Listings with like titles and categories, worked out when first asked for. */
export class LookAlikes {
  private readonly remembered = new Map<number, Neighbours>();
  private readonly likeness: Tally;

  constructor(readonly snapshot: Snapshot) {
    this.likeness = new Tally(snapshot.entries.length);
  }

  of(slot: number): Neighbours {
    let neighbours = this.remembered.get(slot);
    if (neighbours) return neighbours;
    const { title = '', category = '' } = this.snapshot.entries[slot] ?? {};
    this.likeness.clear();
    this.snapshot.text.compare(slot, wordsOf(`${title} ${category}`), (other, part) =>
      this.likeness.add(other, part),
    );
    neighbours = neighboursIn(this.likeness, KEPT_PER_LISTING);
    if (this.remembered.size >= MAX_REMEMBERED) this.remembered.clear();
    this.remembered.set(slot, neighbours);
    return neighbours;
  }
}
