import { z } from 'zod';
import { balanceOf, latestEntries } from '../../src/loyalty/ledger.ts';
import { type AdminRoute, pageQuery, route, time, timeOf } from './route.ts';

export const loyaltyRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/loyalty/:id',
    summary: "Read a customer's points and the latest entries of their ledger, newest first.",
    scope: 'orders:read',
    input: pageQuery.pick({ limit: true }),
    output: z.object({
      balance: z.int(),
      entries: z.array(z.object({ order_id: z.string(), points: z.int(), created_at: time })),
    }),
    async handle({ database: { read } }, { id, input }) {
      const entries = await latestEntries(read, id, input.limit);
      return {
        balance: await balanceOf(read, id),
        entries: entries.map(({ orderId, points, createdAt }) => ({
          order_id: orderId,
          points,
          created_at: timeOf(createdAt),
        })),
      };
    },
  }),
];
