import { paced } from '../../pace.ts';
import { findOrder, listHeldOrders } from '../../orders/order-store.ts';
import type { Order } from '../../orders/order.ts';
import { toDecimal } from '../../money/currency.ts';
import { listTasksNeedingAttention } from '../../payments/task-store.ts';
import { listLowStock } from '../../reports/low-stock-store.ts';
import { averageOrderOf, conversionOf, salesByStep } from '../../reports/overview.ts';
import { HOUR_MS, NO_SALES, type Sales } from '../../reports/sales-store.ts';
import type { Services } from '../../services.ts';
import type { MerchantSession } from '../backend.ts';
import type * as Records from '../records.ts';
import { type Campaign, listCampaigns } from './campaign-store.ts';
import { firstOrderTime, listUnshippedOrders, sumCodeSales } from './report-store.ts';

const DAY_MS = 24 * HOUR_MS;

const NULL_BECAUSE = {
  traffic: 'Traffic is null: Evertill sees checkouts, and not visits.',
  average_order_value: 'An average of null is of a period without orders.',
  conversion_rate: 'Conversion is orders over checkouts opened, and null where none was.',
};

const iso = (at: number): string => new Date(at).toISOString();

/** The figures of Evertill's own store. Sales are counted as the console's overview counts them. */
export class Reports {
  constructor(protected readonly services: Pick<Services, 'shop' | 'database'>) {}

  async getBusinessSnapshot(_session: MerchantSession, days: number): Promise<Records.BusinessSnapshot> {
    const until = Date.now() - (Date.now() % HOUR_MS) + HOUR_MS;
    const [before, latest] = await salesByStep(this.services.database.read, until, days * DAY_MS, 2);
    const [previous, current] = [this.periodOf(before), this.periodOf(latest)];
    const notes = Object.entries(NULL_BECAUSE).filter(([metric]) =>
      [previous, current].some((period) => period[metric as Records.Metric] === null),
    );
    return { current, previous, note: notes.map(([, note]) => note).join(' ') };
  }

  async queryMetrics(
    _session: MerchantSession,
    metric: Records.Metric,
    days: number,
  ): Promise<Records.MetricSeries> {
    if (metric === 'traffic') return { metric, points: [], note: NULL_BECAUSE.traffic };
    const until = Date.now() - (Date.now() % DAY_MS) + DAY_MS;
    const points = (await salesByStep(this.services.database.read, until, DAY_MS, days)).map(
      (sales, day) => ({
        date: iso(until - (days - day) * DAY_MS).slice(0, 10),
        value: this.periodOf(sales)[metric],
      }),
    );
    const why = metric === 'revenue' || metric === 'orders' ? '' : ` ${NULL_BECAUSE[metric]}`;
    return { metric, points, note: `Days are in UTC, and the last is not over.${why}` };
  }

  async getCampaignPerformance(_session: MerchantSession, limit: number): Promise<Records.CampaignRecord[]> {
    const [records, pace] = [[] as Records.CampaignRecord[], paced()];
    for (const campaign of await listCampaigns(this.services.database.read, limit)) {
      records.push(await this.performanceOf(campaign));
      await pace();
    }
    return records;
  }

  async getInventoryAlerts(_session: MerchantSession, limit: number): Promise<Records.InventoryAlert[]> {
    return (await listLowStock(this.services.database.read, limit)).map(({ id, familyId, title, stock }) => ({
      kind: stockKind(stock ?? 0),
      product_id: id,
      variant_of: familyId,
      title,
      stock: stock ?? 0,
    }));
  }

  async getOrderIssues(_session: MerchantSession, limit: number): Promise<Records.OrderIssue[]> {
    const { shop, database } = this.services;
    const issue = (
      kind: string,
      order: Order,
      text: string,
      since = order.createdAt,
    ): Records.OrderIssue => ({
      kind,
      order_id: order.id,
      since: iso(since),
      total: toDecimal(order.checkout.quote.totals.total, shop.currency),
      text,
    });
    const issues: Records.OrderIssue[] = [];
    for (const task of await listTasksNeedingAttention(database.read, { after: '', limit })) {
      const order = await findOrder(database.read, task.checkoutId);
      if (order) issues.push(issue('payment', order, `Its ${task.kind} is ${task.status}.`, task.createdAt));
    }
    for (const order of await listHeldOrders(database.read, { limit: limit - issues.length }))
      issues.push(issue('held', order, 'It waits for a risk review.'));
    const placedBefore = Date.now() - shop.merchant.shipWithin;
    for (const order of await listUnshippedOrders(database.read, placedBefore, limit - issues.length))
      issues.push(issue('late', order, 'It is overdue, and has not all shipped.'));
    return issues;
  }

  async getMerchantContext(): Promise<Records.MerchantContext> {
    const first = await firstOrderTime(this.services.database.read);
    const history = first ? `The first was on ${iso(first).slice(0, 10)}.` : 'There has been none yet.';
    return {
      limitations: [
        { source: 'orders', text: `Only orders placed through Evertill are counted. ${history}` },
        { source: 'traffic', text: 'Visits are not recorded.' },
        {
          source: 'campaigns',
          text: 'Evertill keeps the plan, buys no advertising, and is told of no spend.',
        },
        { source: 'order issues', text: 'Returns, complaints and disputes are not among them.' },
        { source: 'listings', text: 'Search leaves out drafts, which get_listing finds by id.' },
      ],
    };
  }

  private periodOf(sales: Sales = NO_SALES): Records.BusinessSnapshot['current'] {
    const { currency } = this.services.shop;
    const [average, conversion] = [averageOrderOf(sales), conversionOf(sales)];
    return {
      revenue: toDecimal(sales.revenue, currency),
      orders: sales.orders,
      average_order_value: average === null ? null : toDecimal(average, currency),
      conversion_rate: conversion === null ? null : Number(conversion.toFixed(4)),
      traffic: null,
    };
  }

  private async performanceOf(campaign: Campaign): Promise<Records.CampaignRecord> {
    const { shop, database } = this.services;
    const { discount_code: code, starts_at: from, ends_at: to } = campaign;
    const sales = code
      ? await sumCodeSales(
          database.read,
          code,
          from ? Date.parse(from) : 0,
          to ? Date.parse(to) : Number.MAX_SAFE_INTEGER,
        )
      : undefined;
    const revenueNote = sales
      ? 'Revenue is the total of the orders that used its code, before refunds.'
      : 'Without a discount code, no order can be traced to it.';
    return {
      ...campaign,
      budget: campaign.budget ?? null,
      spend: null,
      revenue: sales ? toDecimal(sales.total, shop.currency) : null,
      orders: sales?.orders ?? null,
      note: `No channel reports spend. ${revenueNote}`,
    };
  }
}

function stockKind(stock: number): string {
  if (stock < 0) return 'back_ordered';
  return stock === 0 ? 'sold_out' : 'low_stock';
}
