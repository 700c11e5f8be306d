import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Database } from '../db/database.ts';
import {
  type Click,
  creditEarlierOrders,
  deleteImpressionsBefore,
  type Funnel,
  type Impression,
  insertImpression,
  markClicked,
  sumFunnel,
} from './funnel-store.ts';
import type { Suggestion } from './recommender.ts';

const FLUSH_AFTER_MS = 1000;
export const KEPT_DAYS = 90;

/** Where suggestions were shown. For a checkout, `id` and `checkoutId` are the same. */
export interface Occasion {
  id: string;
  checkoutId?: string;
  caller: string;
}

/** Counts impressions, clicks and purchases. Impressions are written in batches, so a crash loses a second's. */
export class SuggestionTracking {
  private waiting: Impression[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly database: Database,
    private readonly log: Logger,
  ) {}

  /** Does no I/O. The same product on the same occasion counts once, so a retry is harmless. */
  shown(
    { id, checkoutId, caller }: Occasion,
    suggestions: readonly Pick<Suggestion, 'productId' | 'familyId'>[],
  ): void {
    const shownAt = Date.now();
    for (const { productId, familyId } of suggestions) {
      this.waiting.push({ occasionId: id, checkoutId, caller, productId, familyId, shownAt });
    }
    this.timer ??= setTimeout(() => void this.flush(), FLUSH_AFTER_MS).unref();
  }

  /** False when the product was not suggested to that caller on that occasion. */
  async clicked(click: Click): Promise<boolean> {
    const mark = (): Promise<boolean> => this.database.transaction((sql) => markClicked(sql, click));
    await this.flush();
    // Another process may still hold the impression in its batch.
    return (await mark()) || sleep(FLUSH_AFTER_MS * 1.2).then(mark);
  }

  /** What became of the suggestions shown from `since` up to, and not including, `until`. */
  async funnel(since: number, until: number): Promise<Funnel> {
    await this.flush();
    return sumFunnel(this.database.read, since, until);
  }

  /** Never throws: a statistic is not worth a failed request. */
  async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const batch = this.waiting.splice(0);
    if (batch.length === 0) return;
    try {
      await this.database.transaction(async (sql) => {
        for (const impression of batch) await insertImpression(sql, impression);
        await creditEarlierOrders(
          sql,
          batch.map(({ checkoutId }) => checkoutId),
        );
        await deleteImpressionsBefore(sql, Date.now() - KEPT_DAYS * 86_400_000);
      });
    } catch (err) {
      this.log.warn({ err, lost: batch.length }, 'could not store impressions');
    }
  }
}
