import { findOrder } from '../../src/orders/order-store.ts';
import { noProof } from './admission.ts';
import { ORDER } from './capabilities.ts';
import { cartOperations } from './cart-operations.ts';
import { catalogOperations } from './catalog-operations.ts';
import {
  cancelCheckout,
  completeCheckout,
  createCheckout,
  getCheckout,
  updateCheckout,
} from './checkout-operations.ts';
import { notFound } from './errors.ts';
import { type Operation, operation } from './operation.ts';
import { orderOf } from './order-view.ts';
import type { Version } from './versions.ts';

const getOrder = operation({
  name: 'get_order',
  description: 'Read an order that you placed: its shipments, refunds and totals.',
  capability: ORDER,
  route: ['get', '/orders/:id'],
  async run({ api, visitor, ref }) {
    // UCP demands authentication here, whatever the shop allows elsewhere.
    if (visitor.proof === 'none') throw noProof();
    const order = await findOrder(api.database.read, ref.id);
    if (order?.id !== ref.id || order.checkout.origin.caller !== ref.caller) throw notFound('order');
    return { body: orderOf(order, visitor.version), checkoutId: order.checkout.id };
  },
});

export function operationsIn({ browsing }: Version): Operation[] {
  const checkout = [createCheckout, getCheckout, updateCheckout, completeCheckout, cancelCheckout];
  return browsing ? [...checkout, ...cartOperations, ...catalogOperations, getOrder] : checkout;
}
