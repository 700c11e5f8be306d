import { setbackText } from '../../src/checkout/setback-text.ts';
import { purchaseView } from './order-view.ts';
import { type AdminRoute, found, noInput, route, timeOf } from './route.ts';

export const checkoutRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/checkouts/:id',
    summary: "Read a checkout, open or closed, with the agent's intent trace and affiliate attribution.",
    input: noInput,
    async handle({ checkouts }, { id }) {
      const checkout = found(await checkouts.find(id), 'checkout');
      const { status, quote, setback, order } = checkout;
      return {
        id,
        status,
        order_id: order?.id,
        ...purchaseView(checkout),
        problems: quote.problems.map(({ text }) => text),
        setback: setback && setbackText(setback, quote),
        created_at: timeOf(checkout.createdAt),
        updated_at: timeOf(checkout.updatedAt),
        expires_at: timeOf(checkout.expiresAt),
      };
    },
  }),
];
