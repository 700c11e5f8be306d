import type { Logger } from 'pino';
import type { Pace } from '../pace.ts';
import { Refresher } from '../catalog/search/refresher.ts';
import type { Snapshot } from '../catalog/search/snapshot.ts';
import type { Sql } from '../db/database.ts';
import { BasketLog } from './basket-log.ts';
import type { Basket } from './basket.ts';
import type { Blend } from './model/blend.ts';
import { LookAlikes } from './model/look-alikes.ts';
import { Retrieval } from './model/retrieval.ts';
import { countSales, noSales } from './model/sales.ts';
import { learnBlend, MIN_BASKETS_TO_LEARN } from './model/training.ts';

const CHECK_EVERY_MS = 2000;
/** New orders change the counts little, so they get a fiftieth of the process's time at most. */
const REST_PER_WORK = 50;
/** The blend is learned again once the baskets read since make up this share of those it learned from. */
const GROWTH_TO_RELEARN = 0.5;

export interface Model {
  retrieval: Retrieval;
  /** Absent while the fixed weights serve. */
  blend: Blend | undefined;
}

/** Follows the catalog and the orders in the background. Whoever asks gets the last finished model at once. */
export class Learner {
  private readonly log: BasketLog;
  private readonly counting: Refresher;
  private readonly fitting: Refresher;
  private counted: readonly Basket[] = [];
  private relearnAtRead = 0;
  private blend: Blend | undefined;

  private lookAlikes: LookAlikes;
  private retrieval: Retrieval;

  constructor(sql: Sql, snapshot: Snapshot, log: Logger) {
    const report = (err: unknown): void => log.error({ err }, 'could not learn from orders');
    this.log = new BasketLog(sql);
    this.counting = new Refresher((pace) => this.count(pace), report);
    this.fitting = new Refresher((pace) => this.fit(pace), report);
    this.lookAlikes = new LookAlikes(snapshot);
    this.retrieval = new Retrieval(this.lookAlikes, noSales());
  }

  modelFor(snapshot: Snapshot): Model {
    this.follow(snapshot);
    const isStale = this.retrieval.lookAlikes !== this.lookAlikes;
    void this.counting.refresh(isStale ? 0 : Math.max(CHECK_EVERY_MS, this.counting.tookMs * REST_PER_WORK));
    return { retrieval: this.retrieval, blend: this.blend };
  }

  /** Resolves once everything stored before the call has been learned. */
  async catchUp(snapshot: Snapshot): Promise<void> {
    this.follow(snapshot);
    await this.counting.runAfresh();
    await this.fitting.runAfresh();
  }

  async stop(): Promise<void> {
    await Promise.all([this.counting.stop(), this.fitting.stop()]);
  }

  private follow(snapshot: Snapshot): void {
    if (snapshot === this.lookAlikes.snapshot) return;
    this.lookAlikes = new LookAlikes(snapshot);
    // With no sales counted there is nothing to lose by changing at once.
    if (this.retrieval.sales.all.length === 0) this.retrieval = new Retrieval(this.lookAlikes, noSales());
    this.counted = [];
  }

  private async count(pace: Pace): Promise<void> {
    if (await this.log.catchUp(pace)) this.relearnAtRead = 0;
    const { lookAlikes, log } = this;
    if (log.baskets !== this.counted || lookAlikes !== this.retrieval.lookAlikes) {
      const sales = await countSales(lookAlikes.snapshot, log.baskets, pace);
      this.retrieval = new Retrieval(lookAlikes, sales);
      this.counted = log.baskets;
    }
    if (this.isFitDue()) void this.fitting.refresh();
  }

  private isFitDue(): boolean {
    return this.retrieval.sales.all.length >= MIN_BASKETS_TO_LEARN && this.log.read >= this.relearnAtRead;
  }

  private async fit(pace: Pace): Promise<void> {
    if (!this.isFitDue()) return;
    const { baskets, read } = this.log;
    this.relearnAtRead = read + baskets.length * GROWTH_TO_RELEARN;
    this.blend = await learnBlend(this.lookAlikes, baskets, pace);
  }
}
