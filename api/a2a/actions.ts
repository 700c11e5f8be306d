import { z } from 'zod';
import { type CheckoutPatch, MAX_LINES, MAX_QUANTITY } from '../../src/checkout/checkout.ts';
import { productId, quantity } from '../ucp/basket.ts';
import { CHECKOUT } from '../ucp/capabilities.ts';
import {
  cancelCheckout,
  change,
  completeCheckout,
  createCheckout,
  current,
  getCheckout,
  updateCheckout,
} from '../ucp/checkout-operations.ts';
import { BusinessFailure } from '../ucp/errors.ts';
import { withIds } from '../ucp/fields.ts';
import { type Call, type Operation, operation } from '../ucp/operation.ts';

export const PREFIX = 'a2a.ucp.checkout';

const addition = z.object({ product_id: productId, quantity: quantity.default(1) });

export const addToCheckout = operation({
  name: 'add_to_checkout',
  description: "Add `quantity` of `product_id` to the conversation's checkout, or open one with it.",
  capability: CHECKOUT,
  route: updateCheckout.route,
  writes: true,
  schema: () => addition,
  run(call) {
    const { product_id: id, quantity } = call.input;
    return call.ref.id
      ? change(call, () => withAddition(call))
      : createCheckout.run({ ...call, input: { line_items: [{ item: { id }, quantity }] } });
  },
});

async function withAddition(call: Call<z.output<typeof addition>>): Promise<CheckoutPatch> {
  const { product_id: productId, quantity } = call.input;
  const lines: { id?: string; productId: string; quantity: number }[] = (await current(call)).quote.lines;
  const same = lines.find((line) => line.productId === productId);
  if (same) same.quantity += quantity;
  else lines.push({ productId, quantity });
  if (lines.length > MAX_LINES || (same?.quantity ?? 0) > MAX_QUANTITY) {
    const message = `A checkout holds at most ${MAX_LINES} lines of ${MAX_QUANTITY} units.`;
    throw new BusinessFailure(400, 'invalid', message, '$.line_items');
  }
  return {
    items: withIds(lines, 'li').map((line) => ({
      lineId: line.id,
      productId: line.productId,
      quantity: line.quantity,
    })),
  };
}

/** UCP defines no vocabulary for A2A. An operation also answers to its own name, as UCP's examples have it. */
export const ACTIONS = new Map<string, Operation>([
  [`${PREFIX}.create`, createCheckout],
  [`${PREFIX}.get`, getCheckout],
  [`${PREFIX}.update`, updateCheckout],
  [`${PREFIX}.complete`, completeCheckout],
  [`${PREFIX}.cancel`, cancelCheckout],
  ['add_to_checkout', addToCheckout],
]);
