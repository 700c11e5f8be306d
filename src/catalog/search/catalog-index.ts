import { setFlagsFromString } from 'node:v8';
import type { Logger } from 'pino';
import type { Sql } from '../../db/database.ts';
import { catalogRevision } from '../revision-store.ts';
import type { StockHints } from './filters.ts';
import { Refresher } from './refresher.ts';
import { countProducts, everyProduct, findSoldOut } from './search-store.ts';
import { buildSnapshot, type Offer, type Snapshot } from './snapshot.ts';

const CHECK_EVERY_MS = 1000;
const LARGE_CATALOG = 20_000;

/** Keeps a snapshot of the catalog in memory, and replaces it in the background when the catalog changes. */
export class CatalogIndex implements StockHints {
  private built: { revision: string; snapshot: Snapshot } | undefined;
  private soldOut: ReadonlySet<string> = new Set();
  private shortages: { snapshot: Snapshot; soldOut: ReadonlySet<string>; bySlot: Uint8Array } | undefined;
  private readonly rebuild: Refresher;
  private readonly recount: Refresher;

  constructor(
    private readonly sql: Sql,
    log: Logger,
  ) {
    const report = (err: unknown): void => log.error({ err }, 'could not index the catalog');
    this.recount = new Refresher(async (pace) => void (this.soldOut = await findSoldOut(sql, pace)), report);
    this.rebuild = new Refresher(async (pace) => {
      // Read first, so that a change during the build leaves the snapshot stale, and it is built again.
      const revision = await catalogRevision(sql);
      if (revision === this.built?.revision) return;
      // By default V8 lets the heap reach four times its live size, which is a gigabyte with a large index in it.
      if ((await countProducts(sql)) > LARGE_CATALOG) setFlagsFromString('--heap-growing-percent=40');
      const snapshot = await buildSnapshot(everyProduct(sql), pace);
      await this.recount.run();
      this.built = { revision, snapshot };
    }, report);
  }

  /** Waits for the first build, and for a small catalog's rebuild. A large one is served stale meanwhile. */
  async current(): Promise<Snapshot> {
    if (!this.built) await this.rebuild.run();
    if (!this.built) throw new Error('The catalog could not be indexed');
    if ((await catalogRevision(this.sql)) !== this.built.revision) await this.rebuild.refreshBriefly();
    void this.recount.refresh(CHECK_EVERY_MS);
    return this.built.snapshot;
  }

  /** For the purchase path: looks for changes once a second, in the background. */
  async latest(): Promise<Snapshot | undefined> {
    if (!this.built) await this.rebuild.refreshBriefly();
    void this.rebuild.refresh(CHECK_EVERY_MS);
    void this.recount.refresh(CHECK_EVERY_MS);
    return this.built?.snapshot;
  }

  /** As of the last count. It spares reading what is long sold out; the database has the last word. */
  seemsInStock({ id, backorder }: Offer): boolean {
    return backorder || !this.soldOut.has(id);
  }

  shortagesIn(snapshot: Snapshot): Uint8Array {
    const { soldOut } = this;
    if (this.shortages?.snapshot !== snapshot || this.shortages.soldOut !== soldOut) {
      const bySlot = new Uint8Array(snapshot.entries.length);
      for (const id of soldOut) bySlot[snapshot.slots.get(id) ?? 0] = 1;
      this.shortages = { snapshot, soldOut, bySlot };
    }
    return this.shortages.bySlot;
  }

  async close(): Promise<void> {
    await Promise.all([this.rebuild.stop(), this.recount.stop()]);
  }
}
