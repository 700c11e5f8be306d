import type { Origin } from '../checkout/checkout.ts';
import type { Sql } from '../db/database.ts';
import type { Amount } from '../money/arithmetic.ts';
import { type Order, refunded } from '../orders/order.ts';

export const MINUTE_MS = 60_000;
export const HOUR_MS = 3_600_000;
/** An hour, the hour before it, and some to spare. */
const MINUTES_KEPT_MS = 3 * HOUR_MS;

/** Callers that the shop has not registered are countless, and share one row. */
export const UNREGISTERED = 'unregistered';

export interface Sales {
  checkouts: number;
  /** Neither held nor canceled. */
  orders: number;
  /** The totals of those orders. */
  ordered: Amount;
  /** Captured, less refunds and lost disputes. */
  revenue: Amount;
  promotions: Amount;
  discounts: Amount;
}

export const NO_SALES: Sales = {
  checkouts: 0,
  orders: 0,
  ordered: 0,
  revenue: 0,
  promotions: 0,
  discounts: 0,
};

export function addSales(to: Sales, more: Sales, sign = 1): Sales {
  const total = { ...NO_SALES };
  for (const name of Object.keys(total) as (keyof Sales)[]) total[name] = to[name] + sign * more[name];
  return total;
}

/** Goes with each revision of an order. All that happens to an order counts at the time when it was placed. */
export async function tallyOrder(sql: Sql, before: Order | undefined, order: Order): Promise<void> {
  const change = addSales(salesOf(order), before ? salesOf(before) : NO_SALES, -1);
  if (Object.values(change).some(Boolean)) await tally(sql, order.createdAt, order.checkout.origin, change);
}

function salesOf(order: Order): Sales {
  const { status, payment, dispute, checkout } = order;
  const returned = refunded(order) + (dispute?.status === 'lost' ? dispute.amount : 0);
  const revenue = payment.status === 'captured' ? payment.amount - returned : 0;
  if (status === 'held' || status === 'canceled') return { ...NO_SALES, revenue };
  const { total: ordered, promotion: promotions, discount: discounts } = checkout.quote.totals;
  return { checkouts: 0, orders: 1, ordered, revenue, promotions, discounts };
}

export async function tally(
  sql: Sql,
  at: number,
  { caller, protocol }: Origin,
  change: Sales,
): Promise<void> {
  const { checkouts, orders, ordered, revenue, promotions, discounts } = change;
  const agent = caller.startsWith('agt_') ? caller : UNREGISTERED;
  const row = (span: number): (string | number)[] => [
    ...[span, at - (at % span), agent, protocol],
    ...[checkouts, orders, ordered, revenue, promotions, discounts],
  ];
  await sql`
    INSERT INTO sales_tallies AS t
      (span, starts_at, agent_id, protocol, checkouts, orders, ordered, revenue, promotions, discounts)
    VALUES (${row(HOUR_MS)}), (${row(MINUTE_MS)})
    ON CONFLICT (span, starts_at, agent_id, protocol) DO UPDATE
    SET checkouts = t.checkouts + excluded.checkouts, orders = t.orders + excluded.orders,
        ordered = t.ordered + excluded.ordered, revenue = t.revenue + excluded.revenue,
        promotions = t.promotions + excluded.promotions, discounts = t.discounts + excluded.discounts`;
}

export async function pruneMinuteTallies(sql: Sql): Promise<void> {
  await sql`DELETE FROM sales_tallies WHERE span = ${MINUTE_MS} AND starts_at < ${Date.now() - MINUTES_KEPT_MS}`;
}

export interface SalesRow extends Sales {
  /** How many steps after `since`. */
  step: number;
  agent_id: string;
  protocol: string;
}

/** `since` and `stepMs` are multiples of `span`. */
export function sumSales(sql: Sql, span: number, since: number, stepMs: number): Promise<SalesRow[]> {
  return sql<SalesRow>`
    SELECT (starts_at - CAST(${since} AS BIGINT)) / CAST(${stepMs} AS BIGINT) AS step, agent_id, protocol,
           SUM(checkouts) AS checkouts, SUM(orders) AS orders, SUM(ordered) AS ordered, SUM(revenue) AS revenue,
           SUM(promotions) AS promotions, SUM(discounts) AS discounts
    FROM sales_tallies WHERE span = ${span} AND starts_at >= ${since} GROUP BY 1, 2, 3`;
}

/** Of all agents and protocols. Summing each hour first follows the index, and leaves few rows to sort. */
export function sumAllSales(sql: Sql, since: number, stepMs: number): Promise<(Sales & { step: number })[]> {
  return sql<Sales & { step: number }>`
    SELECT (starts_at - CAST(${since} AS BIGINT)) / CAST(${stepMs} AS BIGINT) AS step,
           SUM(checkouts) AS checkouts, SUM(orders) AS orders, SUM(ordered) AS ordered, SUM(revenue) AS revenue,
           SUM(promotions) AS promotions, SUM(discounts) AS discounts
    FROM (SELECT starts_at, SUM(checkouts) AS checkouts, SUM(orders) AS orders, SUM(ordered) AS ordered,
                 SUM(revenue) AS revenue, SUM(promotions) AS promotions, SUM(discounts) AS discounts
          FROM sales_tallies WHERE span = ${HOUR_MS} AND starts_at >= ${since} GROUP BY starts_at) AS hours
    GROUP BY 1`;
}
