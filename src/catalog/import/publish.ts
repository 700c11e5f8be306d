import { setTimeout as sleep } from 'node:timers/promises';
import type { Database, Sql } from '../../db/database.ts';
import { readSetting, writeSetting } from '../../db/settings-store.ts';
import { UserError } from '../../errors.ts';
import { bumpCatalogRevision } from '../revision-store.ts';
import { pagesOf } from '../../pace.ts';
import { type Plan } from './changes.ts';
import { discardStaged, publishStaged, stage } from './import-store.ts';

const STAGED_AT_ONCE = 1000;
const DISCARDED_AT_ONCE = 5000;
const LATEST_IMPORT = 'latest_catalog_import';

interface Destination {
  source: string;
  currency: string | null;
}

/** One import's turn at the catalog. A later import takes the turn over, since it has the newer file. */
export class Publication {
  private restUntil = 0;

  private constructor(
    private readonly database: Database,
    private readonly id: number,
  ) {}

  /** Call it before reading the stored catalog: from here on, no other import changes it unnoticed. */
  static begin(database: Database): Promise<Publication> {
    return database.transaction(async (sql) => {
      const id = Number((await readSetting(sql, LATEST_IMPORT)) ?? 0) + 1;
      await writeSetting(sql, LATEST_IMPORT, String(id));
      return new Publication(database, id);
    });
  }

  /** Stages the writes in short transactions and publishes them in one. Returns that one's milliseconds. */
  async publish(
    { writes }: Plan,
    { source, currency }: Destination,
    onStaged: (fraction: number) => void,
  ): Promise<number> {
    try {
      let position = 0;
      for (const page of pagesOf(writes, STAGED_AT_ONCE)) {
        const products = page.map((write) => write());
        await this.inTurn(async (sql) => {
          for (const product of products) await stage(sql, this.id, position++, product);
        });
        onStaged(position / writes.length);
      }
      return await this.inTurn(async (sql) => {
        await publishStaged(sql, this.id, source);
        await bumpCatalogRevision(sql);
        // Stored prices mean nothing without it, and a first import may come before the shop's first start.
        if (currency && !(await readSetting(sql, 'currency'))) await writeSetting(sql, 'currency', currency);
      });
    } finally {
      // Staged rows are inert, and the next import clears any that a crash or a failure here leaves.
      await this.discard().catch(() => undefined);
    }
  }

  private inTurn(work: (sql: Sql) => Promise<void>): Promise<number> {
    return this.politely(async (sql) => {
      if ((await readSetting(sql, LATEST_IMPORT)) !== String(this.id)) {
        throw new UserError('Another import began meanwhile. Run this one again when that has finished.');
      }
      await work(sql);
    });
  }

  private async discard(): Promise<void> {
    let hasMore = true;
    while (hasMore) {
      await this.politely(async (sql) => {
        hasMore = await discardStaged(sql, this.id, DISCARDED_AT_ONCE);
      });
    }
  }

  /** SQLite has no queue for its write lock: waiters poll. So leave it free for as long as it was just held. */
  private async politely(work: (sql: Sql) => Promise<void>): Promise<number> {
    await sleep(Math.max(0, this.restUntil - performance.now()));
    let lockedAt = 0;
    await this.database.transaction((sql) => {
      lockedAt = performance.now();
      return work(sql);
    });
    const held = performance.now() - lockedAt;
    this.restUntil = performance.now() + held;
    return held;
  }
}
