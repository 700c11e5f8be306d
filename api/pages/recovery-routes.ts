import type Router from '@koa/router';
import type { RouterContext, RouterMiddleware } from '@koa/router';
import type { Checkout } from '../../src/checkout/checkout.ts';
import { html, type Html } from '../../src/http/html.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { findRecovery, type Recovery } from '../../src/recovery/recovery-store.ts';
import { saveConsent } from '../../src/risk/stores/customer-store.ts';
import type { Api } from '../context.ts';
import { resumeCheckout } from '../resume-checkout.ts';
import { behindLink, messagePage, seeOther, sendPage } from './page.ts';
import { summary } from './summary.ts';

const PATH = '/resume/:id/:signature';

type Handler = (ctx: RouterContext, recovery: Recovery, last: Checkout) => Promise<void> | void;

/** The links in a recovery message. Mail scanners open links, so only a POST changes anything. */
export function addRecoveryRoutes(router: Router, api: Api): void {
  const { checkouts, database, links, shop } = api;
  const find = (ctx: RouterContext): Promise<Recovery> =>
    behindLink(api, ctx, (id) => findRecovery(database.read, id));

  const untilPaid =
    (handle: Handler): RouterMiddleware =>
    async (ctx) => {
      const recovery = await find(ctx);
      const isLive = Date.now() < recovery.createdAt + shop.recovery.linkLifetime;
      const last = isLive && (await checkouts.find(recovery.resumed?.checkoutId ?? recovery.checkoutId));
      if (!last) throw new HttpError(410, 'expired', 'This link has expired. Nothing was charged.');
      return last.order ? seeOther(ctx, last.order.permalinkUrl) : handle(ctx, recovery, last);
    };

  function show(ctx: RouterContext, { id }: Recovery, { quote }: Checkout, alert?: string): void {
    const below = button(links.recovery(id), 'Continue', "You see today's total before you pay.");
    const content = html`<div class="narrow">
      ${summary(quote, { totalLabel: 'Total last time', below })}
    </div>`;
    sendPage(ctx, shop, { title: 'Finish your purchase', alert, content });
  }

  router.get(PATH, untilPaid(show));
  router.post(
    PATH,
    untilPaid(async (ctx, recovery, last) => {
      const result = await resumeCheckout(api, recovery, last);
      if ('checkout' in result) return seeOther(ctx, result.checkout.continueUrl);
      ctx.status = 422;
      show(
        ctx,
        recovery,
        last,
        result.kind === 'refused' ? result.refusal.text : 'The checkout did not open.',
      );
    }),
  );

  router.get(`${PATH}/stop`, async (ctx) => {
    const action = `${links.recovery((await find(ctx)).id)}/stop`;
    const form = button(action, 'Stop reminders', 'Messages about orders that you place still reach you.');
    sendPage(ctx, shop, {
      title: 'Stop these reminders',
      content: html`<div class="card narrow">${form}</div>`,
    });
  });
  router.post(`${PATH}/stop`, async (ctx) => {
    const { buyer } = await find(ctx);
    await database.transaction((sql) => saveConsent(sql, buyer, false));
    sendPage(ctx, shop, messagePage('Reminders are stopped', 'You will get no more of them from this shop.'));
  });
}

function button(action: string, label: string, note: string): Html {
  return html`<form class="stack tight" method="post" action="${action}">
    <button class="primary">${label}</button>
    <p class="soft">${note}</p>
  </form>`;
}
