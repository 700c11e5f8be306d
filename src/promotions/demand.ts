import { paced } from '../pace.ts';
import type { Sql } from '../db/database.ts';
import { ordersAfter, type Position } from '../recommendations/basket-store.ts';
import type { Sales } from './signals.ts';

const HOUR_MS = 3_600_000;
const WEEK_HOURS = 168;

/** Counts the shop's recent orders by product. It follows the orders table, so a purchase writes nothing for it. */
export class Demand {
  private readonly ordersByHour = new Map<number, Map<string, number>>();
  private position: Position = { placedAt: Date.now() - 2 * WEEK_HOURS * HOUR_MS, id: '' };
  private reading?: Promise<void>;

  constructor(private readonly sql: Sql) {}

  async salesOf(productId: string, now: number): Promise<Sales> {
    await (this.reading ??= this.readNewOrders().finally(() => (this.reading = undefined)));
    const sales = { thisWeek: 0, lastWeek: 0 };
    for (const [hour, orders] of this.ordersByHour) {
      const age = Math.floor(now / HOUR_MS) - hour;
      if (age >= 2 * WEEK_HOURS) this.ordersByHour.delete(hour);
      else sales[age < WEEK_HOURS ? 'thisWeek' : 'lastWeek'] += orders.get(productId) ?? 0;
    }
    return sales;
  }

  private async readNewOrders(): Promise<void> {
    const pace = paced();
    for (;;) {
      const baskets = await ordersAfter(this.sql, this.position);
      if (baskets.length === 0) return;
      for (const basket of baskets) {
        const hour = Math.floor(basket.placedAt / HOUR_MS);
        const orders = this.ordersByHour.get(hour) ?? new Map<string, number>();
        for (const id of new Set(basket.productIds)) orders.set(id, (orders.get(id) ?? 0) + 1);
        this.ordersByHour.set(hour, orders);
        this.position = basket;
      }
      await pace();
    }
  }
}
