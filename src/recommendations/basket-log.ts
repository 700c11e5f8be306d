import type { Pace } from '../pace.ts';
import type { Sql } from '../db/database.ts';
import {
  historyRevision,
  ordersAfter,
  pastOrdersBefore,
  type Position,
  positionBeforeLatest,
} from './basket-store.ts';
import type { Basket } from './basket.ts';

// Memory and training time are bounded by learning from the latest baskets only.
const MAX_BASKETS = 100_000;
const MAX_LINES = 1_000_000;

/** The latest baskets of the imported history and of the shop's own orders, in memory. */
export class BasketLog {
  /** Oldest first. A change replaces the array, so a reader keeps a fixed view. */
  baskets: readonly Basket[] = [];
  /** How many baskets have been read in all. It only grows. */
  read = 0;
  private imported: Basket[] = [];
  private own: Basket[] = [];
  private revision: string | undefined;
  private position: Position | undefined;

  constructor(private readonly sql: Sql) {}

  /** Reads what is new. Says whether the imported history has changed. */
  async catchUp(pace: Pace): Promise<boolean> {
    const readBefore = this.read;
    const revision = await historyRevision(this.sql);
    await this.readOrders(pace);
    const isNewHistory = revision !== this.revision;
    if (isNewHistory) this.imported = await this.readHistory(pace);
    this.revision = revision;
    if (isNewHistory || this.read > readBefore) {
      this.own = latestOf(this.own);
      this.baskets = latestOf([...this.imported, ...this.own].sort((a, b) => a.placedAt - b.placedAt));
    }
    return isNewHistory;
  }

  private async readOrders(pace: Pace): Promise<void> {
    this.position ??= await positionBeforeLatest(this.sql, MAX_BASKETS);
    for (;;) {
      const page = await ordersAfter(this.sql, this.position);
      const last = page.at(-1);
      if (!last) return;
      this.own.push(...page);
      this.read += page.length;
      this.position = last;
      await pace();
    }
  }

  private async readHistory(pace: Pace): Promise<Basket[]> {
    const baskets: Basket[] = [];
    let position: Position | undefined = { placedAt: Number.MAX_SAFE_INTEGER, id: '' };
    let lines = 0;
    while (position && baskets.length < MAX_BASKETS && lines < MAX_LINES) {
      const page = await pastOrdersBefore(this.sql, position);
      baskets.push(...page);
      for (const { productIds } of page) lines += productIds.length;
      position = page.at(-1);
      await pace();
    }
    return baskets.reverse();
  }
}

function latestOf(baskets: Basket[]): Basket[] {
  let lines = 0;
  const tooOld = baskets.findLastIndex(({ productIds }) => (lines += productIds.length) > MAX_LINES);
  return baskets.slice(Math.max(tooOld + 1, baskets.length - MAX_BASKETS));
}
