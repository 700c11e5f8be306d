import { z } from 'zod';
import { findAgent } from '../../src/access/agent-store.ts';
import { countDeclines } from '../../src/reports/decline-store.ts';
import { listLowStock } from '../../src/reports/low-stock-store.ts';
import { averageOrderOf, conversionOf, overviewOf, WINDOW_NAMES } from '../../src/reports/overview.ts';
import type { Sales } from '../../src/reports/sales-store.ts';
import { type AdminRoute, route, time, timeOf } from './route.ts';

const AGENTS_SHOWN = 20;

const figures = z.object({
  revenue: z.int().describe('Captured, less refunds and lost disputes, for the orders placed in the period'),
  orders: z.int().describe('Neither held nor canceled'),
  checkouts: z.int().describe('Opened in the period'),
  conversion: z.number().nullable().describe('Orders over checkouts, and at most 1'),
  average_order: z.int().nullable(),
  promotions: z.int().describe("What the shop's own promotions took off"),
  discounts: z.int().describe('What codes took off'),
});

export const overviewShape = z.object({
  since: time,
  until: time,
  currency: z.string(),
  current: figures,
  previous: figures,
  series: z.array(z.object({ starts_at: time, current: figures, previous: figures })),
  by_agent: z.array(figures.extend({ id: z.string(), name: z.string().optional() })),
  by_protocol: z.array(figures.extend({ id: z.string() })),
  declines: z.array(z.object({ cause: z.string(), count: z.int() })),
});

export const overviewRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/overview',
    summary: `Sum up sales in a window and in the one before it, with the ${AGENTS_SHOWN} agents that sold most.`,
    scope: 'orders:read',
    input: z.strictObject({ window: z.enum(WINDOW_NAMES).default('24h') }),
    output: overviewShape,
    async handle({ database: { read }, recorder, shop }, { input }) {
      await recorder.flush();
      const { since, until, current, previous, series, byAgent, byProtocol } = await overviewOf(
        read,
        input.window,
      );
      const agents = byAgent
        .slice(0, AGENTS_SHOWN)
        .map(async ([id, sales]) => ({ id, name: (await findAgent(read, id))?.name, ...figuresOf(sales) }));
      return {
        since: timeOf(since),
        until: timeOf(until),
        currency: shop.currency,
        current: figuresOf(current),
        previous: figuresOf(previous),
        series: series.map((step) => ({
          starts_at: timeOf(step.startsAt),
          current: figuresOf(step.current),
          previous: figuresOf(step.previous),
        })),
        by_agent: await Promise.all(agents),
        by_protocol: byProtocol.map(([id, sales]) => ({ id, ...figuresOf(sales) })),
        declines: await countDeclines(read, since),
      };
    },
  }),
  route({
    method: 'get',
    path: '/low_stock',
    summary: 'List the products on sale that have 30 units or fewer, the scarcest first.',
    scope: 'catalog:read',
    input: z.strictObject({ limit: z.coerce.number().int().min(1).max(1000).default(10) }),
    output: z.object({ data: z.array(z.object({ id: z.string(), title: z.string(), stock: z.int() })) }),
    async handle({ database }, { input }) {
      const products = await listLowStock(database.read, input.limit);
      return { data: products.map(({ id, title, stock }) => ({ id, title, stock: stock ?? 0 })) };
    },
  }),
];

function figuresOf(sales: Sales): z.output<typeof figures> {
  const { ordered, ...shown } = sales;
  return { ...shown, conversion: conversionOf(sales), average_order: averageOrderOf(sales) };
}
