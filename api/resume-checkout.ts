import { type Checkout, isFinished } from '../src/checkout/checkout.ts';
import { isWithinMargin, withCode } from '../src/recovery/offer.ts';
import { changeRecovery, type Recovery } from '../src/recovery/recovery-store.ts';
import { checkoutKey } from '../src/risk/facts.ts';
import { addMark } from '../src/risk/stores/mark-store.ts';
import type { Result } from './checkouts.ts';
import type { Api } from './context.ts';

/** Goes on with the checkout that a recovery link last led to or, if that has ended, opens another like it. */
export async function resumeCheckout(api: Api, recovery: Recovery, last: Checkout): Promise<Result> {
  const { checkouts, database, shop } = api;
  const { id, code, wantsChallenge } = recovery;
  const { origin, request } = last;
  const isOpen = !isFinished(last.status);
  if (isOpen && recovery.resumed) return { kind: 'ok', checkout: last, replayed: true };

  // Prices may have fallen since the message went out.
  const offered =
    code && (await isWithinMargin(database.read, shop, last.id, request, code))
      ? withCode(request, code)
      : request;
  const round = (recovery.resumed?.round ?? 0) + 1;
  // Two clicks at once derive the same key, and so the same checkout.
  const idempotency = { key: `${id}/${round}`, input: id };
  const result = isOpen
    ? await checkouts.update(
        { id: last.id, caller: origin.caller },
        { discountCodes: offered.discountCodes },
        idempotency,
      )
    : await checkouts.create(origin, offered, idempotency);
  if (!('checkout' in result)) return result;

  const checkoutId = result.checkout.id;
  await database.transaction(async (sql) => {
    await changeRecovery(sql, id, { resumed: { checkoutId, round } });
    if (wantsChallenge) await addMark(sql, checkoutKey(checkoutId), 'step_up', id);
  });
  return result;
}
