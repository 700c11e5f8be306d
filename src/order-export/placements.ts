import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Sql } from '../db/database.ts';
import { type FeedEntry, readPlacements } from './feed-store.ts';

const READ_AT_ONCE = 200;

/** Every order placed after a feed position, without holding them all or stalling the server. */
export async function* placementsAfter(sql: Sql, position: number): AsyncGenerator<FeedEntry> {
  for (let after = position; ; await yieldToOthers()) {
    const entries = await readPlacements(sql, after, READ_AT_ONCE);
    yield* entries;
    const last = entries[READ_AT_ONCE - 1];
    if (!last) return;
    after = last.position;
  }
}
