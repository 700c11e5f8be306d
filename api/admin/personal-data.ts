import { z } from 'zod';
import {
  type Erasure,
  findErasure,
  listErasures,
  OBSTACLES,
  requestErasure,
} from '../../src/personal-data/erasure-store.ts';
import { exportBuyer } from '../../src/personal-data/export.ts';
import type { Identity } from '../../src/personal-data/subject.ts';
import { erasureStart } from '../../workflows/messages.ts';
import { unavailable } from '../temporal-errors.ts';
import { type AdminRoute, found, noInput, page, pageOf, pageQuery, route, time, timeOf } from './route.ts';
import { wake } from './wake.ts';

const whom = z.strictObject({
  email: z
    .string()
    .trim()
    .toLowerCase()
    .max(254)
    .regex(/^[^\s@]+@[^\s@]+$/, 'Give one email address')
    .optional(),
  customer_id: z.string().min(1).max(255).optional(),
});

type Whom = z.output<typeof whom>;

const namesSomeone = [
  ({ email, customer_id }: Whom): boolean => !!(email ?? customer_id),
  'Give email, customer_id or both',
] as const;

const erasureSchema = z.object({
  id: z.string(),
  status: z.enum(['working', 'waiting', 'done']),
  waiting_for: z.array(z.object({ kind: z.enum(OBSTACLES), id: z.string() })),
  rows: z.int(),
  workflows: z.int(),
  requested_at: time,
  done_at: time.optional(),
});

export type ErasureView = z.output<typeof erasureSchema>;

// A buyer is named in a body and never in a URL, which proxies log.
export const personalDataRoutes: AdminRoute[] = [
  route({
    method: 'post',
    path: '/personal_data/export',
    summary: 'Export all that is stored about one buyer.',
    input: whom.refine(...namesSomeone),
    output: z.object({ exported_at: time, records: z.record(z.string(), z.array(z.unknown())) }),
    async handle(api, { input }) {
      const records = await exportBuyer(api, identityIn(input)).catch((error: unknown) => {
        throw unavailable(error);
      });
      return { exported_at: timeOf(Date.now()), records };
    },
  }),
  route({
    method: 'post',
    path: '/erasures',
    summary: "Begin to erase one buyer's personal data, with the books kept. It cannot be undone.",
    input: whom.extend({ even_unshipped: z.boolean().default(false) }).refine(...namesSomeone),
    output: erasureSchema,
    status: 202,
    async handle(api, { input }) {
      const erasure = await api.database.transaction((sql) =>
        requestErasure(sql, identityIn(input), input.even_unshipped),
      );
      await wake(api, erasureStart(erasure.id));
      return erasureView(erasure);
    },
  }),
  route({
    method: 'get',
    path: '/erasures',
    summary: 'List erasures, newest first.',
    input: pageQuery,
    output: page(erasureSchema),
    async handle({ database }, { input: { cursor, limit } }) {
      return pageOf((await listErasures(database.read, { after: cursor, limit })).map(erasureView), limit);
    },
  }),
  route({
    method: 'get',
    path: '/erasures/:id',
    summary: 'Read how far an erasure is, and what it waits for.',
    input: noInput,
    output: erasureSchema,
    async handle({ database }, { id }) {
      return erasureView(found(await findErasure(database.read, id), 'erasure'));
    },
  }),
];

function identityIn({ email, customer_id: customerId }: Whom): Identity {
  return { email, customerId };
}

function erasureView({ id, waitingFor, rows, workflows, requestedAt, doneAt }: Erasure): ErasureView {
  const unfinished = waitingFor.length > 0 ? 'waiting' : 'working';
  return {
    id,
    status: doneAt ? 'done' : unfinished,
    waiting_for: waitingFor,
    rows,
    workflows,
    requested_at: timeOf(requestedAt),
    done_at: timeOf(doneAt),
  };
}
