import { availableUnits } from '../catalog/product.ts';
import { findClosedCheckout, insertClosedCheckout } from '../checkout/checkout-store.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { saveListing } from '../checkout/listing-store.ts';
import { findStockFor } from '../checkout/quoting.ts';
import { sell, unitsOf } from '../checkout/reservation-store.ts';
import type { Sql } from '../db/database.ts';
import { pointsFor } from '../loyalty/points.ts';
import { findTask } from '../payments/task-store.ts';
import type { CardFacts } from '../payments/provider.ts';
import { abandonmentId } from '../payments/task.ts';
import { addDecline, BLOCKED_BY_RISK } from '../reports/decline-store.ts';
import { screenCard } from '../risk/screening.ts';
import { deriveId } from '../secrets/tokens.ts';
import type { Services } from '../services.ts';
import { commit } from './commit.ts';
import { findOrder } from './order-store.ts';
import type { Order } from './order.ts';
import { become, startCapture } from './transition.ts';

export type Placement =
  | { kind: 'placed'; order: Order['checkout']['order']; placedAt: number; text?: string }
  /** The payment must be voided. */
  | { kind: 'not_placed'; reason: string; isBlocked?: boolean };

/** Turns a paid checkout into an order, in the caller's transaction. Repeating it finds the same order. */
export async function placeOrder(
  sql: Sql,
  services: Services,
  paid: Checkout,
  paymentId: string,
  card?: CardFacts,
): Promise<Placement> {
  const { shop, secret, links, provider, outbox } = services;
  if (await findClosedCheckout(sql, paid.id)) {
    const earlier = await findOrder(sql, paymentId);
    return earlier ? placed(earlier) : { kind: 'not_placed', reason: 'the checkout has already ended' };
  }
  if (await findTask(sql, abandonmentId(paymentId)))
    return { kind: 'not_placed', reason: 'the payment was given up' };
  if (!(await isStillInStock(sql, paid))) return { kind: 'not_placed', reason: 'the reserved stock is gone' };
  const clearance = await screenCard(sql, services, paid, card);
  if (clearance.kind === 'blocked') {
    await addDecline(sql, paymentId, BLOCKED_BY_RISK);
    return { kind: 'not_placed', reason: clearance.reason, isBlocked: true };
  }

  const now = Date.now();
  const id = deriveId(secret, 'ord', paid.id);
  const checkout: Order['checkout'] = {
    ...paid,
    status: 'completed',
    order: { id, permalinkUrl: links.order(id) },
    updatedAt: now,
  };
  const order: Order = {
    id,
    checkout,
    status: 'confirmed',
    revision: 0,
    payment: { provider: provider.id, id: paymentId, status: 'authorized', amount: paid.quote.totals.total },
    shipments: [],
    refunds: [],
    subjects: clearance.subjects,
    points: pointsFor(paid, shop.loyalty) || undefined,
    createdAt: now,
    updatedAt: now,
  };
  const waitsForShipment =
    shop.payments.capture === 'on_shipment' && paid.quote.lines.some((line) => !line.digital);

  await sell(sql, paid.id, paid.quote);
  await insertClosedCheckout(sql, checkout);
  await saveListing(sql, secret, checkout);
  let first = waitsForShipment ? become(order) : startCapture(order);
  if (clearance.kind === 'held') {
    const review = {
      decisionId: clearance.decisionId,
      until: now + shop.risk.reviewWithin,
      capturesOnApproval: !waitsForShipment,
    };
    first = become({ ...order, status: 'held', review });
  }
  return placed(await commit(sql, outbox, undefined, { ...first, notify: true }));
}

function placed({ checkout, review }: Order): Placement {
  const text = review && `held for review by the decision ${review.decisionId}`;
  return { kind: 'placed', order: checkout.order, placedAt: checkout.updatedAt, text };
}

/** A merchant can lower stock below what is reserved, or take a product off sale, while a payment runs. */
async function isStillInStock(sql: Sql, { id, quote }: Checkout): Promise<boolean> {
  const units = unitsOf(quote);
  const products = await findStockFor(sql, id, [...units.keys()]);
  return [...units].every(([productId, quantity]) => {
    const product = products.get(productId);
    if (!product || product.kind === 'family') return false;
    // A pause stops only payments that have not begun.
    return availableUnits({ ...product, paused: false }) >= quantity;
  });
}
