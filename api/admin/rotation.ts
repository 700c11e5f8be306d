import { z } from 'zod';
import { addKey, expireKeys } from '../../src/access/key-store.ts';
import type { Sql } from '../../src/db/database.ts';
import { time, timeOf } from './route.ts';

const DAY_SECONDS = 86_400;

export const rotation = z.strictObject({
  overlap_seconds: z
    .int()
    .min(0)
    .max(30 * DAY_SECONDS)
    .default(DAY_SECONDS)
    .describe('How long what is replaced stays in use. Send 0 after a leak'),
});

export const rotatedKey = z.object({ key: z.string(), overlap_ends_at: time });

export function endOfOverlap({ overlap_seconds }: z.output<typeof rotation>): number {
  return Date.now() + overlap_seconds * 1000;
}

export async function rotateKey(
  sql: Sql,
  holderId: string,
  key: string,
  terms: z.output<typeof rotation>,
): Promise<z.output<typeof rotatedKey>> {
  const endsAt = endOfOverlap(terms);
  await expireKeys(sql, holderId, endsAt);
  await addKey(sql, holderId, key);
  return { key, overlap_ends_at: timeOf(endsAt) };
}
