import type { Context } from 'koa';
import { z } from 'zod';
import type { Sql } from '../db/database.ts';
import { validate } from '../http/body.ts';
import { HttpError } from '../http/http-error.ts';
import { type Entry, entriesOfCheckout, findEntry, pageOfIntents } from './ledger.ts';
import type { IntentPage } from './wire.ts';

const listQuery = z.object({
  checkout_session_id: z.string().optional(),
  idempotency_key: z.string().optional(),
  since: z.coerce.number().int().default(0),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z.string().optional(),
});

export async function requireEntry(sql: Sql, id = ''): Promise<Entry> {
  const entry = await findEntry(sql, id);
  if (!entry) throw new HttpError(404, 'no_such_payment', 'No such payment intent.');
  return entry;
}

/** All of one checkout's intents, or else a page of everyone's. */
export async function listIntents(sql: Sql, query: Context['query']): Promise<IntentPage> {
  const {
    checkout_session_id: checkoutId,
    idempotency_key: key,
    since,
    limit,
    cursor,
  } = validate(listQuery, query);
  if (checkoutId !== undefined) {
    const entries = await entriesOfCheckout(sql, checkoutId);
    return {
      data: entries.filter((entry) => key === undefined || entry.key === key).map(({ intent }) => intent),
    };
  }
  const after = cursor === undefined ? undefined : (await requireEntry(sql, cursor)).intent;
  return pageOfIntents(sql, { since, limit, after });
}
