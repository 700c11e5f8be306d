import type { Amount } from '../money/arithmetic.ts';
import type { Payment } from '../payments/provider.ts';
import type { Entry } from './ledger.ts';
import type { Intent } from './wire.ts';

/** The entry after a move, which is the same object if there was nothing left to do, or why it is refused. */
export type Transition = Entry | { refused: string };

function changed(entry: Entry, changes: Partial<Intent>): Entry {
  return { ...entry, intent: { ...entry.intent, challenge: undefined, ...changes } };
}

export function approve(entry: Entry): Entry {
  const { capture_method, amount, challenge } = entry.intent;
  const card = { ...entry.intent.card, passed3ds: challenge !== undefined };
  return changed(
    { ...entry, intent: { ...entry.intent, card }, wasAuthorized: true },
    capture_method === 'automatic'
      ? { status: 'captured', amount_captured: amount }
      : { status: 'authorized' },
  );
}

export function decline(entry: Entry, reason: Intent['decline']): Entry {
  return changed(entry, { status: 'declined', decline: reason });
}

export function failChallenge(entry: Entry, detail: string): Entry {
  return decline(entry, { code: 'authentication_failed', detail });
}

export function capture(entry: Entry, amount: Amount = entry.intent.amount): Transition {
  const { intent } = entry;
  if (intent.amount_captured === amount) return entry;
  if (intent.status !== 'authorized') return { refused: `The payment is ${intent.status}` };
  if (amount > intent.amount) return { refused: `Only ${intent.amount} is authorized` };
  return changed(entry, { status: 'captured', amount_captured: amount });
}

export function cancel(entry: Entry): Transition {
  const { status } = entry.intent;
  if (status === 'voided' || status === 'declined') return entry;
  if (status === 'captured' || status === 'refunded') return { refused: `The payment is ${status}` };
  return changed(entry, { status: 'voided' });
}

export function refund(entry: Entry, request: { id: string; key?: string; amount?: Amount }): Transition {
  const { status, refunds, dispute } = entry.intent;
  const left = unrefunded(entry.intent);
  const amount = request.amount ?? left;
  if (status !== 'captured') return { refused: `The payment is ${status}` };
  if (dispute && dispute.status !== 'won') return { refused: 'The payment is disputed' };
  if (amount > left) return { refused: `Only ${left} is left to refund` };
  return changed(entry, {
    status: amount === left ? 'refunded' : 'captured',
    refunds: [...refunds, { ...request, amount }],
  });
}

export function dispute(
  entry: Entry,
  { id, status }: Omit<NonNullable<Payment['dispute']>, 'amount'>,
): Transition {
  const { intent } = entry;
  if (intent.status !== 'captured') return { refused: `The payment is ${intent.status}` };
  if (intent.dispute?.status === status) return entry;
  if (intent.dispute && intent.dispute.status !== 'open') return { refused: 'The dispute is closed' };
  return changed(entry, { dispute: { id, amount: unrefunded(intent), ...intent.dispute, status } });
}

function unrefunded({ amount_captured, refunds }: Intent): Amount {
  return refunds.reduce((left, { amount }) => left - amount, amount_captured);
}
