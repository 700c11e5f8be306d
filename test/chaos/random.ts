import { createHash } from 'node:crypto';

/** Seeded choices. Each name has a stream of its own, so that timing cannot change who decides what. */
export class Random {
  private drawn = 0;

  constructor(private readonly name: string) {}

  for(name: string | number) {
    return new Random(`${this.name}/${name}`);
  }

  next() {
    return createHash('sha256').update(`${this.name}#${this.drawn++}`).digest().readUInt32BE() / 2 ** 32;
  }

  chance(probability: number) {
    return this.next() < probability;
  }

  between(least: number, most: number) {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  pick<Item>(items: readonly Item[]) {
    return items[this.between(0, items.length - 1)];
  }

  weighted<Choice extends string>(weights: Record<Choice, number>) {
    return this.pick(
      Object.entries<number>(weights).flatMap(([choice, weight]) =>
        Array<Choice>(weight).fill(choice as Choice),
      ),
    );
  }
}
