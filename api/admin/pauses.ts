import { z } from 'zod';
import { findAgent } from '../../src/access/agent-store.ts';
import { findProduct } from '../../src/catalog/product-store.ts';
import {
  addPause,
  listPauses,
  type Pause,
  pauseId,
  type PauseKind,
  removePause,
} from '../../src/controls/pause-store.ts';
import type { Sql } from '../../src/db/database.ts';
import { type AdminRoute, found, noInput, page, pageOf, pageQuery, route, time, timeOf } from './route.ts';

const pauseView = z.object({
  id: z.string(),
  kind: z.enum(['shop', 'agent', 'product']),
  target: z.string().optional(),
  reason: z.string().optional(),
  operator_id: z.string(),
  since: time,
});

export const pauseRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/pauses',
    summary: 'List what is paused.',
    input: pageQuery,
    output: page(pauseView),
    async handle({ database }, { input: { cursor, limit } }) {
      return pageOf((await listPauses(database.read, { after: cursor, limit })).map(viewOf), limit);
    },
  }),
  ...switchRoutes('shop', '/pauses/shop', 'all sales'),
  ...switchRoutes('agent', '/pauses/agents/:id', 'sales to one agent', findAgent),
  ...switchRoutes(
    'product',
    '/pauses/products/:id',
    'sales of a product, a variant or a family',
    findProduct,
  ),
];

function switchRoutes(
  kind: PauseKind,
  path: string,
  what: string,
  find?: (sql: Sql, id: string) => Promise<object | undefined>,
): AdminRoute[] {
  return [
    route({
      method: 'put',
      path,
      summary: `Pause ${what}. Payments that have begun go on.`,
      input: z.strictObject({ reason: z.string().max(1000).optional().describe('Agents never see it') }),
      output: pauseView,
      handle: ({ database }, { id: target, input, operator }) =>
        database.transaction(async (sql) => {
          if (find) found(await find(sql, target), kind);
          return viewOf(
            await addPause(sql, { ...input, kind, target, operatorId: operator.id, since: Date.now() }),
          );
        }),
    }),
    route({
      method: 'delete',
      path,
      summary: `Resume ${what}.`,
      input: noInput,
      output: z.object({ was_paused: z.boolean() }),
      handle: async ({ database }, { id: target }) => ({
        was_paused: await database.transaction((sql) => removePause(sql, { kind, target })),
      }),
    }),
  ];
}

function viewOf(pause: Pause): z.output<typeof pauseView> {
  const { kind, target, reason, operatorId, since } = pause;
  return {
    id: pauseId(pause),
    kind,
    target: target || undefined,
    reason,
    operator_id: operatorId,
    since: timeOf(since),
  };
}
