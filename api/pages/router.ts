import Router, { type RouterContext, type RouterMiddleware } from '@koa/router';
import type { Cart } from '../../src/carts/cart.ts';
import type { Shop } from '../../src/config/shop.ts';
import { findOrder } from '../../src/orders/order-store.ts';
import { checkOutCart } from '../cart-checkout.ts';
import type { Api } from '../context.ts';
import { writingErrors } from '../errors.ts';
import { SCRIPT, SCRIPT_PATH, STYLE, STYLE_PATH } from './assets.ts';
import { cartPage } from './cart-view.ts';
import { addCheckoutRoutes } from './checkout-routes.ts';
import { orderPage } from './order-view.ts';
import { behindLink, messagePage, seeOther, sendPage } from './page.ts';
import { addRecoveryRoutes } from './recovery-routes.ts';

/** The buyer's pages. A signed link is the only credential: there is no cookie, and so no forged request. */
export function pagesRouter(api: Api): Router {
  const { shop, carts, database } = api;
  const router = new Router();
  router.use(privately(shop), errorsAsPages(shop));

  for (const [path, type, body] of [
    [STYLE_PATH, 'css', STYLE],
    [SCRIPT_PATH, 'js', SCRIPT],
  ] as const) {
    router.get(path, (ctx) => {
      ctx.set('Cache-Control', 'public, max-age=300');
      ctx.type = type;
      ctx.body = body;
    });
  }

  const findCart = (ctx: RouterContext): Promise<Cart> => behindLink(api, ctx, (id) => carts.find(id));
  router.get('/cart/:id/:signature', async (ctx) => sendPage(ctx, shop, cartPage(await findCart(ctx))));
  router.post('/cart/:id/:signature', async (ctx) => {
    const cart = await findCart(ctx);
    const result = await checkOutCart(api, cart);
    if ('checkout' in result) return seeOther(ctx, result.checkout.continueUrl);
    ctx.status = 422;
    const alert = result.kind === 'refused' ? result.refusal.text : 'The checkout did not open. Try again.';
    sendPage(ctx, shop, cartPage(cart, alert));
  });

  addCheckoutRoutes(router, api);
  addRecoveryRoutes(router, api);

  router.get('/orders/:id/:signature', async (ctx) => {
    sendPage(ctx, shop, orderPage(await behindLink(api, ctx, (id) => findOrder(database.read, id))));
  });
  return router;
}

function privately({ publicUrl }: Shop): RouterMiddleware {
  const own = `'self' ${new URL(publicUrl).origin}`;
  const allowed = ['style-src', 'script-src', 'connect-src', 'form-action'].map((kind) => `${kind} ${own}`);
  const policy = ["default-src 'none'", ...allowed, "base-uri 'none'", "frame-ancestors 'none'"].join('; ');
  return (ctx, next) => {
    ctx.set({
      'Content-Security-Policy': policy,
      'Cache-Control': 'no-store',
      'Referrer-Policy': 'no-referrer',
      'X-Content-Type-Options': 'nosniff',
      'X-Robots-Tag': 'noindex',
    });
    return next();
  };
}

function errorsAsPages(shop: Shop): RouterMiddleware {
  return writingErrors(({ status, message }, ctx) => {
    const page =
      status >= 500
        ? messagePage(
            'The shop is not answering',
            'Reload this page in a moment. You will not be charged twice.',
          )
        : messagePage(status === 404 ? 'This link does not work' : 'That did not work', message);
    sendPage(ctx as RouterContext, shop, page);
    return ctx.body;
  });
}
