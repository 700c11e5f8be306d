import type Router from '@koa/router';
import type { RouterContext, RouterMiddleware } from '@koa/router';
import { z } from 'zod';
import {
  type Checkout,
  type CheckoutPatch,
  isFinished,
  MAX_DISCOUNT_CODES,
} from '../../src/checkout/checkout.ts';
import { validate } from '../../src/http/body.ts';
import type { CheckoutRef, Result } from '../checkouts.ts';
import type { Api } from '../context.ts';
import type { RequestState } from '../request-log.ts';
import { checkoutPage } from './checkout-view.ts';
import { type Details, detailsOf, readDetails } from './details-form.ts';
import { behindLink, messagePage, readForm, seeOther, sendPage } from './page.ts';

const PATH = '/checkout/:id/:signature';

const text = z.string().trim().min(1).max(256);
const total = z
  .string()
  .regex(/^\d{1,15}$/)
  .transform(Number);
/** It starts with a letter, so a card number cannot pass for one. */
const token = z.string().regex(/^[a-z][\w-]{0,255}$/i);

type Handler = (ctx: RouterContext, checkout: Checkout) => Promise<void> | void;

/** The buyer acts in the place of the agent that opened the checkout, so both take turns in one workflow. */
export function addCheckoutRoutes(router: Router, api: Api): void {
  const { checkouts, provider, shop } = api;
  const find = (ctx: RouterContext): Promise<Checkout> => behindLink(api, ctx, (id) => checkouts.find(id));

  const whileOpen =
    (handle: Handler): RouterMiddleware =>
    async (ctx) => {
      const checkout = await find(ctx);
      (ctx.state as RequestState).checkoutId = checkout.id;
      if (checkout.order) return seeOther(ctx, checkout.order.permalinkUrl);
      if (!isFinished(checkout.status)) return handle(ctx, checkout);
      ctx.status = 410;
      const title =
        checkout.status === 'expired' ? 'This checkout has expired' : 'This checkout was canceled';
      sendPage(ctx, shop, messagePage(title, 'Nothing was charged. Ask your assistant to start a new one.'));
    };

  function show(
    ctx: RouterContext,
    checkout: Checkout,
    more: { editing?: Details; alert?: string } = {},
  ): void {
    const page = checkoutPage(api, checkout, more.editing);
    sendPage(ctx, shop, { ...page, alert: more.alert ?? page.alert });
  }

  function showOutcome(ctx: RouterContext, checkout: Checkout, result: Result): void {
    if (result.kind !== 'refused') return seeOther(ctx, checkout.continueUrl);
    ctx.status = 422;
    show(ctx, checkout, { alert: result.refusal.text });
  }

  async function change(ctx: RouterContext, checkout: Checkout, patch: CheckoutPatch): Promise<void> {
    showOutcome(ctx, checkout, await checkouts.update(refOf(checkout), patch, { input: patch }));
  }

  router.get(
    PATH,
    whileOpen((ctx, checkout) => show(ctx, checkout)),
  );
  router.get(`${PATH}/status`, async (ctx) => void (ctx.body = (await find(ctx)).status));
  router.get(
    `${PATH}/details`,
    whileOpen((ctx, checkout) => show(ctx, checkout, { editing: detailsOf(checkout) })),
  );

  router.post(
    `${PATH}/details`,
    whileOpen(async (ctx, checkout) => {
      const details = readDetails(checkout, await readForm(ctx));
      if ('patch' in details) return change(ctx, checkout, details.patch);
      ctx.status = 422;
      show(ctx, checkout, {
        editing: details,
        alert: 'Your details were not saved. Check the marked fields.',
      });
    }),
  );

  for (const [name, patchOf] of Object.entries(CHANGES)) {
    router.post(
      `${PATH}/${name}`,
      whileOpen(async (ctx, checkout) => change(ctx, checkout, patchOf(checkout, await readForm(ctx)))),
    );
  }

  // A link and not a form, since `form-action` would forbid the redirect to the PSP. It charges nothing.
  router.get(
    `${PATH}/pay`,
    whileOpen(async (ctx, checkout) => {
      const { id: checkoutId, status, quote, continueUrl } = checkout;
      const { total: amount } = validate(z.object({ total }), ctx.query);
      if (!provider.openCardPage || (status !== 'ready' && status !== 'challenged'))
        return seeOther(ctx, continueUrl);
      if (amount !== quote.totals.total) {
        ctx.status = 409;
        return show(ctx, checkout, {
          alert: 'The total has changed. Nothing was charged; check it and pay again.',
        });
      }
      const urls = { returnUrl: `${continueUrl}/paid?total=${amount}`, cancelUrl: continueUrl };
      seeOther(ctx, await provider.openCardPage({ checkoutId, amount, currency: quote.currency, ...urls }));
    }),
  );

  // The PSP sends the buyer back here. The token is the idempotency key, so a reload pays nothing more.
  router.get(
    `${PATH}/paid`,
    whileOpen(async (ctx, checkout) => {
      if (!provider.openCardPage) return seeOther(ctx, checkout.continueUrl);
      const back = validate(z.object({ total, token }), ctx.query);
      const pay = { token: back.token, totalSeen: back.total, patch: {} };
      const result = await checkouts.complete(refOf(checkout), pay, { key: `page/${pay.token}`, input: pay });
      const bankUrl = result.kind === 'ok' && !result.replayed && result.checkout.challenge?.url;
      if (bankUrl) seeOther(ctx, bankUrl);
      else showOutcome(ctx, checkout, result);
    }),
  );
}

const CHANGES: Record<string, (checkout: Checkout, form: Record<string, string>) => CheckoutPatch> = {
  delivery: (_checkout, form) => ({ fulfillmentOptionId: validate(z.object({ option: text }), form).option }),

  items: ({ request }, { remove }) => ({
    items: request.items.filter(({ productId }) => productId !== remove),
  }),

  codes({ quote }, form) {
    const { add, remove } = validate(z.object({ add: text.optional(), remove: text.optional() }), form);
    const kept = quote.discounts.map(({ code }) => code).filter((code) => code !== remove);
    return { discountCodes: [...kept, ...(add ? [add] : [])].slice(0, MAX_DISCOUNT_CODES) };
  },
};

function refOf({ id, origin }: Checkout): CheckoutRef {
  return { id, caller: origin.caller };
}
