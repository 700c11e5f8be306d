import type { Sql } from '../db/database.ts';
import {
  addSales,
  HOUR_MS,
  MINUTE_MS,
  NO_SALES,
  type Sales,
  type SalesRow,
  sumAllSales,
  sumSales,
} from './sales-store.ts';

/** A window is a whole number of steps, and ends with the minute or the hour that is under way. */
const WINDOWS = {
  '1h': { span: MINUTE_MS, stepMs: 2 * MINUTE_MS, steps: 30 },
  '24h': { span: HOUR_MS, stepMs: HOUR_MS, steps: 24 },
  '7d': { span: HOUR_MS, stepMs: 6 * HOUR_MS, steps: 28 },
  '30d': { span: HOUR_MS, stepMs: 24 * HOUR_MS, steps: 30 },
};

export type WindowName = keyof typeof WINDOWS;
export const WINDOW_NAMES = Object.keys(WINDOWS) as [WindowName, ...WindowName[]];

export interface Overview {
  since: number;
  until: number;
  current: Sales;
  /** The period of the same length that ends at `since`. */
  previous: Sales;
  series: { startsAt: number; current: Sales; previous: Sales }[];
  /** The highest revenue first. */
  byAgent: [string, Sales][];
  byProtocol: [string, Sales][];
}

export async function overviewOf(sql: Sql, window: WindowName, now = Date.now()): Promise<Overview> {
  const { span, stepMs, steps } = WINDOWS[window];
  const until = now - (now % span) + span;
  const since = until - steps * stepMs;
  const rows = await sumSales(sql, span, since - steps * stepMs, stepMs);
  const current = rows.filter(({ step }) => step >= steps && step < 2 * steps);
  const byStep = totalsBy(rows, 'step');
  const ranked = (field: 'agent_id' | 'protocol'): [string, Sales][] =>
    [...totalsBy(current, field)].sort(([, a], [, b]) => b.revenue - a.revenue || b.checkouts - a.checkouts);
  return {
    since,
    until,
    current: totalOf(current),
    previous: totalOf(rows.filter(({ step }) => step < steps)),
    series: Array.from({ length: steps }, (_, step) => ({
      startsAt: since + step * stepMs,
      current: byStep.get(steps + step) ?? NO_SALES,
      previous: byStep.get(step) ?? NO_SALES,
    })),
    byAgent: ranked('agent_id'),
    byProtocol: ranked('protocol'),
  };
}

/** Oldest first, for the steps that end at `until`. It and `stepMs` are whole hours. */
export async function salesByStep(sql: Sql, until: number, stepMs: number, steps: number): Promise<Sales[]> {
  const rows = await sumAllSales(sql, until - steps * stepMs, stepMs);
  const byStep = new Map(rows.map(({ step, ...sales }) => [step, sales]));
  return Array.from({ length: steps }, (_, step) => byStep.get(step) ?? NO_SALES);
}

export function conversionOf({ orders, checkouts }: Sales): number | null {
  return checkouts > 0 ? Math.min(1, orders / checkouts) : null;
}

export function averageOrderOf({ orders, ordered }: Sales): number | null {
  return orders > 0 ? Math.round(ordered / orders) : null;
}

function totalOf(rows: Sales[]): Sales {
  return rows.reduce((total, row) => addSales(total, row), NO_SALES);
}

function totalsBy<Field extends keyof SalesRow>(rows: SalesRow[], field: Field): Map<SalesRow[Field], Sales> {
  const totals = new Map<SalesRow[Field], Sales>();
  for (const row of rows) totals.set(row[field], addSales(totals.get(row[field]) ?? NO_SALES, row));
  return totals;
}
