import Router from '@koa/router';
import { readBytes } from '../src/http/body.ts';
import { HttpError } from '../src/http/http-error.ts';
import { receiveEvent } from '../src/risk/intake.ts';
import { PayPalWebhooks } from '../src/risk/sources/paypal.ts';
import type { Api } from './context.ts';

/** PayPal sends a webhook again until it gets a 2xx, so one is acknowledged only once it is stored and under way. */
export function payPalEventsRouter(api: Api): Router {
  const { shop, outbound, checkouts } = api;
  const router = new Router();
  if (!shop.risk.paypal) return router;
  const webhooks = new PayPalWebhooks(shop.risk.paypal, outbound, shop.currency);

  return router.post('/paypal/events', async (ctx) => {
    const reading = await webhooks.read(await readBytes(ctx), (name) => ctx.get(name));
    switch (reading.kind) {
      case 'forged':
        throw new HttpError(400, 'invalid_signature', `${reading.reason}.`);
      case 'unverifiable':
        throw new HttpError(503, 'service_unavailable', `${reading.reason}.`, { retryAfterSeconds: 60 });
      case 'irrelevant':
        ctx.body = { accepted: false, reason: 'irrelevant' };
        return;
      case 'event': {
        const { kind, checkoutId = '', ...report } = reading;
        const checkout = await checkouts.find(checkoutId);
        const { isRepeat } = await receiveEvent(api, { ...report, source: 'paypal', checkout });
        ctx.body = isRepeat ? { accepted: false, reason: 'duplicate' } : { accepted: true };
      }
    }
  });
}
