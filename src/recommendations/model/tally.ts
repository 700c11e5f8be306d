import { bestFirst, take } from '../../catalog/search/ranking.ts';

/** A number for each slot, which clears in time proportional to how many were touched. */
export class Tally {
  readonly touched: number[] = [];
  private readonly values: Float32Array;
  private highest = 0;

  constructor(size: number) {
    this.values = new Float32Array(size);
  }

  of(slot: number): number {
    return this.values[slot] ?? 0;
  }

  /** As a fraction of the highest value. */
  shareOf(slot: number): number {
    return this.highest > 0 ? this.of(slot) / this.highest : 0;
  }

  add(slot: number, amount: number): void {
    this.raise(slot, this.of(slot) + amount);
  }

  /** Keeps the greater of the two, and says whether that is the new one. */
  raise(slot: number, value: number): boolean {
    const before = this.of(slot);
    if (!(Math.fround(value) > before)) return false;
    if (before === 0) this.touched.push(slot);
    this.values[slot] = value;
    if (value > this.highest) this.highest = value;
    return true;
  }

  best(count: number): number[] {
    return take(this.ranked(), count);
  }

  ranked(): Generator<number, void> {
    return bestFirst([...this.touched], this.values);
  }

  clear(): void {
    for (const slot of this.touched) this.values[slot] = 0;
    this.touched.length = 0;
    this.highest = 0;
  }
}

/** A listing's nearest others, the nearest first. */
export interface Neighbours {
  slots: number[];
  strengths: number[];
}

export function neighboursIn(tally: Tally, count: number): Neighbours {
  const slots = tally.best(count);
  return { slots, strengths: slots.map((slot) => tally.of(slot)) };
}
