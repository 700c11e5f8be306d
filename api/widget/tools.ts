import { z } from 'zod';
import { ToolRefusal } from '../../src/agents/tools/tool.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { findOrder } from '../../src/orders/order-store.ts';
import { creditClicks } from '../../src/recommendations/funnel-store.ts';
import { NotOffered } from '../../src/storefront/backend.ts';
import { SessionCarts } from '../../src/storefront/session-carts.ts';
import { cartToCheckOut, type ShoppingTool, shoppingTool } from '../../src/storefront/tools.ts';
import { progressOf, progressSchema } from '../../src/widget/progress.ts';
import { checkOutCart } from '../cart-checkout.ts';
import type { Api } from '../context.ts';

const id = z.string().min(1).max(500);

/** The tools that only the widget calls. None of them takes a payment. */
export function widgetTools(api: Api): ShoppingTool[] {
  const { storefront, provider, checkouts, database, suggestionTracking } = api;
  const sessionCarts = new SessionCarts(api);

  const startCheckout = shoppingTool({
    name: 'start_checkout',
    description: "For the shop's widget: open a checkout from the cart. An assistant calls checkout.",
    input: z.strictObject({}),
    output: { checkout_id: z.string().optional() },
    effect: 'idempotent_write',
    async run(_input, backend, context) {
      const { session } = context;
      const cart = await cartToCheckOut(backend, session);
      // Refuses a shop whose links are not https, before a workflow is started.
      const handoffs = await storefront.handoffs(session, cart);
      if (backend.checkoutHandoff) {
        context.handOff(handoffs);
        return {};
      }
      if (!provider.openCardPage) throw new NotOffered('card payment from this chat');
      const result = await checkOutCart(api, await storefront.cartToPay(session, cart)).catch(
        (error: unknown) => {
          // Paused sales and a reached limit are for the buyer to read, and no fault of the tool.
          throw error instanceof HttpError ? new ToolRefusal(error.message) : error;
        },
      );
      if (result.kind === 'refused') throw new ToolRefusal(result.refusal.text);
      if (!('checkout' in result)) throw new ToolRefusal('The checkout did not open. Try again.');
      const { id: checkoutId, continueUrl } = result.checkout;
      await database.transaction((sql) => creditClicks(sql, session.id, checkoutId));
      context.handOff([{ url: continueUrl }]);
      return { checkout_id: checkoutId };
    },
  });

  const getCheckoutProgress = shoppingTool({
    name: 'get_checkout_progress',
    description: "For the shop's widget: show how far a checkout of this session has come.",
    input: z.strictObject({ checkout_id: id }),
    output: progressSchema.shape,
    async run({ checkout_id }, _backend, { session }) {
      const isOpenHere = (await sessionCarts.current(session))?.handover?.checkoutId === checkout_id;
      const order = await findOrder(database.read, checkout_id);
      const wasPaidHere = order && (await sessionCarts.events(session)).some(({ id }) => id === order.id);
      const checkout =
        (isOpenHere || wasPaidHere) &&
        (order?.checkout ?? (await checkouts.get({ id: checkout_id, caller: session.caller })));
      if (!checkout) throw new ToolRefusal('This session has no such checkout.');
      return progressOf(checkout, order);
    },
  });

  const noteRecommendationClick = shoppingTool({
    name: 'note_recommendation_click',
    description: "For the shop's widget: count that the buyer opened a recommended product.",
    input: z.strictObject({ product_id: id }),
    output: { counted: z.boolean() },
    effect: 'idempotent_write',
    run: async ({ product_id: productId }, _backend, { session }) => ({
      counted: await suggestionTracking.clicked({
        occasionId: session.id,
        caller: session.caller,
        productId,
      }),
    }),
  });

  return [startCheckout, getCheckoutProgress, noteRecommendationClick];
}
