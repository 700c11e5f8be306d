import { z } from 'zod';
import { KEPT_DAYS } from '../../src/recommendations/tracking.ts';
import { type AdminRoute, route, time, timeOf } from './route.ts';

const DEFAULT_WINDOW_MS = 7 * 86_400_000;

const bound = z.iso.datetime({ offset: true }).optional();

export const recommendationRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/recommendations/funnel',
    scope: 'orders:read',
    summary: `Count the suggestions shown in a period, and their clicks and purchases. Kept for ${KEPT_DAYS} days.`,
    input: z.strictObject({
      since: bound.describe('Seven days before `until` by default'),
      until: bound.describe('Now by default'),
    }),
    output: z.object({
      since: time,
      until: time,
      impressions: z.int(),
      clicks: z.int(),
      purchases: z.int(),
      revenue: z.int(),
      currency: z.string(),
    }),
    async handle({ suggestionTracking, shop }, { input }) {
      const until = input.until ? Date.parse(input.until) : Date.now() + 1;
      const since = input.since ? Date.parse(input.since) : until - DEFAULT_WINDOW_MS;
      const funnel = await suggestionTracking.funnel(since, until);
      return { since: timeOf(since), until: timeOf(until), ...funnel, currency: shop.currency };
    },
  }),
];
