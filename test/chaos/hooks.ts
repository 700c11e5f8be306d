import { randomUUID } from 'node:crypto';
import { type Fault, type ShopService, startShopService } from '../support/shop-service.ts';
import type { Json } from '../support/shop.ts';
import type { Random } from './random.ts';

const FAULTS: Fault[] = [{ status: 500 }, { body: '{"lines":[],"options":null}' }, 'hang', 'lost'];

/** The example's service, with a share of its calls failing in every way. `losesKeys` takes a safeguard away. */
export async function startFlakyShop(random: Random, rate: number, losesKeys: boolean) {
  const service = await startShopService();
  const flaky = { service, rate, failedCalls: 0 };
  service.fault = ({ headers }) => {
    if (losesKeys) headers['idempotency-key'] = randomUUID();
    if (!random.chance(flaky.rate)) return undefined;
    flaky.failedCalls++;
    return random.pick(FAULTS);
  };
  return flaky;
}

/** Holds the shop's own order book against Evertill's. */
export async function auditHandOver(service: ShopService, orders: Json[]) {
  const faults: string[] = [];
  const records = await service.orders();
  const known = new Set(orders.map(({ id }) => id));
  for (const { id } of records) if (!known.has(id)) faults.push(`the shop has an unknown order: ${id}`);

  for (const { id, status, total } of orders) {
    const own = records.filter((record) => record.id === id);
    const open = own.filter((record) => record.status === 'open');
    if (own.length > 1) faults.push(`handed over twice: ${id}`);
    if (status === 'canceled' && open.length > 0) faults.push(`canceled but open at the shop: ${id}`);
    if (status !== 'canceled' && open[0]?.total !== total) faults.push(`not open at the shop: ${id}`);
    if (own[0]?.reason?.startsWith('Out of stock')) faults.push(`the shop's stock was oversold: ${id}`);
  }
  return { faults, rejected: records.filter(({ status }) => status === 'rejected').length };
}
