import { unitsOf } from '../checkout/reservation-store.ts';
import type { Sql } from '../db/database.ts';
import type { Order } from '../orders/order.ts';

/** An order is `waiting` while it is held, and `ended` once it is rejected or canceled. */
export type Stage = 'waiting' | 'offered' | 'accepted' | 'ended';

/** Units of one product. Both only rise, so two readings tell what happened between them without a clock. */
export interface Tally {
  sold: number;
  /** Those of them whose order the shop has accepted, or will never fill. */
  settled: number;
}

export async function findStage(sql: Sql, orderId: string): Promise<Stage | undefined> {
  const [row] = await sql<{ stage: Stage }>`SELECT stage FROM hand_overs WHERE order_id = ${orderId}`;
  return row?.stage;
}

/** Keeps the tallies in step: an order's units are sold at its first stage, and settled once. */
export async function moveToStage(sql: Sql, order: Order, stage: Stage): Promise<void> {
  const before = await findStage(sql, order.id);
  await sql`INSERT INTO hand_overs (order_id, stage) VALUES (${order.id}, ${stage})
            ON CONFLICT (order_id) DO UPDATE SET stage = excluded.stage`;
  const [sells, settles] = [!before, isSettled(stage) && !isSettled(before)];
  if (!sells && !settles) return;
  for (const [productId, units] of unitsOf(order.checkout.quote)) {
    await sql`
      INSERT INTO hand_over_tallies (product_id, sold, settled)
      VALUES (${productId}, ${sells ? units : 0}, ${settles ? units : 0})
      ON CONFLICT (product_id) DO UPDATE
      SET sold = hand_over_tallies.sold + excluded.sold, settled = hand_over_tallies.settled + excluded.settled`;
  }
}

export async function findTallies(sql: Sql, productIds: string[]): Promise<Map<string, Tally>> {
  const rows = await sql<Tally & { product_id: string }>`
    SELECT product_id, sold, settled FROM hand_over_tallies WHERE product_id IN (${productIds})`;
  return new Map(rows.map(({ product_id: id, ...tally }) => [id, tally]));
}

function isSettled(stage: Stage | undefined): boolean {
  return stage === 'accepted' || stage === 'ended';
}
