import { z } from 'zod';
import { instant } from '../../src/config/fields.ts';
import type { Sql } from '../../src/db/database.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { ordersCsv } from '../../src/order-export/csv.ts';
import { positionBefore, readFeed } from '../../src/order-export/feed-store.ts';
import { orderView } from './order-view.ts';
import { type AdminRoute, Download, pageQuery, route } from './route.ts';

export const feedCursor = z
  .string()
  .regex(/^\d{1,15}$/, 'Send a cursor that the order feed gave')
  .transform(Number);

/** After a restore from a backup, new changes would take positions that the reader has already passed. */
export async function requireKnownCursor(sql: Sql, cursor: number, param: string): Promise<void> {
  if (cursor <= (await positionBefore(sql))) return;
  const message =
    'This cursor is past the end of the feed, so it is from another shop or from before a restore.';
  throw new HttpError(409, 'unknown_cursor', message, { param });
}

export const orderExportRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/order_feed',
    summary: 'Read every change to every order, oldest first. Keep next_cursor, and ask again with it.',
    input: pageQuery.extend({ cursor: feedCursor.optional() }),
    output: z.object({
      data: z.array(
        z.object({
          cursor: z.string(),
          type: z.enum(['order.created', 'order.updated']),
          revision: z.int(),
          order: z.looseObject({ id: z.string() }).describe('As it was just after this change'),
        }),
      ),
      next_cursor: z.string(),
      has_more: z.boolean(),
    }),
    async handle({ database }, { input: { cursor = 0, limit } }) {
      await requireKnownCursor(database.read, cursor, '$.cursor');
      const data = (await readFeed(database.read, cursor, limit)).map(({ position, order }) => ({
        cursor: String(position),
        type: order.revision === 1 ? ('order.created' as const) : ('order.updated' as const),
        revision: order.revision,
        order: orderView(order),
      }));
      return { data, next_cursor: data.at(-1)?.cursor ?? String(cursor), has_more: data.length === limit };
    },
  }),
  route({
    method: 'get',
    path: '/order_export',
    summary: 'Download orders, or their lines, as CSV. Amounts are in major units.',
    input: z.strictObject({
      rows: z.enum(['orders', 'lines']).default('orders'),
      from: instant.optional().describe('Orders placed at or after this time. A date is its start in UTC'),
      to: instant.optional().describe('Orders placed before this time'),
    }),
    output: 'text/csv',
    handle: ({ database }, { input }) =>
      Promise.resolve(new Download(`${input.rows}.csv`, ordersCsv(database.read, input))),
  }),
];
