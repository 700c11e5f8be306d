import { findClosedCheckout } from '../checkout/checkout-store.ts';
import type { CheckoutRequest } from '../checkout/checkout.ts';
import type { Sql } from '../db/database.ts';
import type { CommerceEvent, EventJob } from '../risk/event.ts';
import { findCustomer } from '../risk/stores/customer-store.ts';
import { readControls } from '../risk/stores/policy-store.ts';
import type { Services } from '../services.ts';
import { findRecovery, hasOtherRecovery, recoveryIdOf } from './recovery-store.ts';

export const SWITCHED_OFF = 'risk or recovery is switched off';

/** Why no message may go out for an event. Asked when it arrives, and again before every try to send. */
export async function obstacleToRecovery(
  sql: Sql,
  { shop, mailer, risk }: Services,
  { id, type, at, checkoutId, subjects: { buyer } }: CommerceEvent,
  { request }: EventJob,
): Promise<string | undefined> {
  if (type !== 'payment_failed' && type !== 'cart_abandonment') return `${type} leaves nothing to recover`;
  if (!shop.recovery.enabled) return SWITCHED_OFF;
  if (!mailer && !risk.bloomreach) return 'neither mail nor Bloomreach is set up';
  if (!buyer) return "the buyer's email address is unknown";
  if (!checkoutId || !request?.items.length) return 'there is no checkout to resume';

  const customer = await findCustomer(sql, buyer);
  const answers = [customer?.consents, consentIn(request)];
  if (answers.includes(false) || !answers.includes(true)) return 'the buyer has not consented';

  const closed = await findClosedCheckout(sql, checkoutId);
  if (closed?.order || (customer && customer.orderedAt > (closed?.createdAt ?? at)))
    return 'the buyer has paid';
  if (closed?.status === 'canceled') return 'the checkout was canceled';

  const recoveryId = recoveryIdOf(checkoutId);
  const earlier = await findRecovery(sql, recoveryId);
  if (earlier && earlier.eventId !== id && earlier.status !== 'unsent')
    return 'this checkout has had its message';
  if (await hasOtherRecovery(sql, buyer, recoveryId, Date.now() - shop.recovery.atMostEvery))
    return 'the buyer has had one lately';
  return (await readControls(sql, shop, 'recovery')).killSwitch ? SWITCHED_OFF : undefined;
}

function consentIn({ extras }: CheckoutRequest): boolean | undefined {
  return (extras?.consent as { marketing?: boolean } | undefined)?.marketing;
}
