import Router from '@koa/router';
import { readBytes } from '../src/http/body.ts';
import { HttpError } from '../src/http/http-error.ts';
import { hasSeenEvent, noteEvent } from '../src/payments/event-store.ts';
import type { Api } from './context.ts';

export const PROVIDER_EVENTS_PATH = '/psp/events';

/** The PSP's webhooks. One is acknowledged only after a workflow has it, so the PSP resends any that we drop. */
export function providerEventsRouter({ provider, database, settlements }: Api): Router {
  return new Router().post(PROVIDER_EVENTS_PATH, async (ctx) => {
    const event = provider.readEvent(String(await readBytes(ctx)), ctx.headers);
    if (event.kind === 'forged') throw new HttpError(400, 'invalid_signature', event.reason);
    // These get a 200 too: anything else makes the PSP send them again for days.
    if (event.kind === 'irrelevant' || (await hasSeenEvent(database.read, event.eventId))) {
      ctx.body = { accepted: false, reason: event.kind === 'irrelevant' ? 'irrelevant' : 'duplicate' };
      return;
    }
    const payment = await provider.lookUp(event.paymentId);
    if (payment) await settlements.reportPaymentChange(payment.checkoutId, payment.id);
    await database.transaction((sql) => noteEvent(sql, event.eventId));
    ctx.body = { accepted: true };
  });
}
