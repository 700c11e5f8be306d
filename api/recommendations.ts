import Router from '@koa/router';
import { z } from 'zod';
import { MAX_PRODUCT_ID_LENGTH } from '../src/catalog/product.ts';
import { type Checkout, MAX_LINES } from '../src/checkout/checkout.ts';
import { readJson, validate } from '../src/http/body.ts';
import { HttpError } from '../src/http/http-error.ts';
import type { Suggestion } from '../src/recommendations/recommender.ts';
import { randomId } from '../src/secrets/tokens.ts';
import { authenticateAgent } from './authentication.ts';
import type { Api } from './context.ts';

const id = z.string().min(1).max(MAX_PRODUCT_ID_LENGTH);

// No field names a customer: that comes only from a checkout which a signed-in buyer opened.
const question = z
  .strictObject({
    checkout_session_id: id.optional(),
    product_ids: z.array(id).max(MAX_LINES).optional(),
    limit: z.int().min(1).max(20).default(3),
  })
  .refine((body) => (body.checkout_session_id === undefined) !== (body.product_ids === undefined), {
    message: 'Send either checkout_session_id or product_ids',
  });

const click = z.strictObject({ product_id: id, checkout_session_id: id.optional() });

export function recommendationsRouter(api: Api): Router {
  const { checkouts, recommender, suggestionTracking, shop } = api;
  const router = new Router({ prefix: '/recommendations' });

  async function ownCheckout(caller: string, id: string | undefined): Promise<Checkout | undefined> {
    if (id === undefined) return undefined;
    const checkout = await checkouts.get({ id, caller });
    if (!checkout) throw new HttpError(404, 'not_found', 'There is no such checkout.');
    return checkout;
  }

  router.post('/', async (ctx) => {
    const { id: caller } = await authenticateAgent(api, ctx);
    const body = validate(question, await readJson(ctx));
    const checkout = await ownCheckout(caller, body.checkout_session_id);
    const productIds = checkout?.request.items.map((item) => item.productId) ?? body.product_ids ?? [];
    await recommender.ready();
    const suggestions = await recommender.candidates(
      { productIds, customerId: checkout?.origin.customerId },
      body.limit,
    );
    const occasion = { id: checkout?.id ?? randomId('rec'), checkoutId: checkout?.id, caller };
    suggestionTracking.shown(occasion, suggestions);
    ctx.body = { id: occasion.id, currency: shop.currency, data: suggestions.map(viewOf) };
  });

  router.post('/:id/clicks', async (ctx) => {
    const { id: caller } = await authenticateAgent(api, ctx);
    const body = validate(click, await readJson(ctx));
    const checkout = await ownCheckout(caller, body.checkout_session_id);
    const occasionId = ctx.params.id ?? '';
    if (
      !(await suggestionTracking.clicked({
        occasionId,
        caller,
        productId: body.product_id,
        checkoutId: checkout?.id,
      }))
    ) {
      throw new HttpError(404, 'not_found', 'That product was not suggested under this id.');
    }
    ctx.status = 204;
  });
  return router;
}

function viewOf({ productId, familyId, title, price, imageUrl, url, basis, reason }: Suggestion): object {
  return {
    product_id: productId,
    family_id: familyId,
    title,
    price,
    image_url: imageUrl,
    url,
    basis,
    reason,
  };
}
