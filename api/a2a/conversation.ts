import { z } from 'zod';
import { isFinished } from '../../src/checkout/checkout.ts';
import { findOpening, saveOpening } from '../../src/checkout/conversation-store.ts';
import { validate } from '../../src/http/body.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { deriveId } from '../../src/secrets/tokens.ts';
import type { Api } from '../context.ts';
import type { Visitor } from '../ucp/admission.ts';
import { completeCheckout, createCheckout } from '../ucp/checkout-operations.ts';
import { type Answer, type Operation, perform, scoped } from '../ucp/operation.ts';
import { ACTIONS, addToCheckout, PREFIX } from './actions.ts';

/** A context that the shop names holds its first checkout's id, so the usual purchase stores nothing for it. */
const CONTEXT_PREFIX = 'ctx_';

export interface Turn {
  messageId: string;
  /** Empty at the start of a conversation. */
  contextId: string;
  /** The message's data parts, merged. */
  data: Record<string, unknown>;
}

const target = z.object({ id: z.string().optional() });

/** Does what one message asks, to the checkout that it names or else to its conversation's latest. */
export async function takeTurn(
  api: Api,
  visitor: Visitor,
  turn: Turn,
): Promise<Answer & { contextId: string }> {
  const { database, secret } = api;
  const { messageId, contextId, data } = turn;
  const { operation, body } = commandIn(data);
  const digestOf = (name: string, what: string): string =>
    deriveId(secret, 'a2a', visitor.caller, scoped(visitor, name, what));

  async function checkoutOfContext(): Promise<string | undefined> {
    if (!contextId) return undefined;
    const messageKey = digestOf(messageId, 'messageId');
    const opening = await findOpening(database.read, digestOf(contextId, 'contextId'), messageKey);
    const first = contextId.startsWith(CONTEXT_PREFIX) ? contextId.slice(CONTEXT_PREFIX.length) : undefined;
    const id = opening?.checkoutId ?? first;
    if (operation !== addToCheckout || id === undefined) return id;
    // A retry of the message that opened a checkout must open the same one again, not add to it.
    if (opening?.messageKey === messageKey) return undefined;
    const checkout = await api.checkouts.get({ id, caller: visitor.caller });
    return checkout && !isFinished(checkout.status) ? id : undefined;
  }

  const id =
    operation === createCheckout ? undefined : (validate(target, data).id ?? (await checkoutOfContext()));
  const opens = operation === createCheckout || (operation === addToCheckout && id === undefined);
  const conversation = opens && contextId ? digestOf(contextId, 'contextId') : undefined;
  const answer = await perform(api, visitor, operation, { id, body, key: messageId });
  const { checkoutId } = answer;
  if (conversation && checkoutId) {
    const opening = { checkoutId, messageKey: digestOf(messageId, 'messageId') };
    await database.transaction((sql) => saveOpening(sql, conversation, opening));
  }
  return {
    ...answer,
    contextId: contextId || CONTEXT_PREFIX + (checkoutId ?? deriveId(secret, 'none', messageId)),
  };
}

function commandIn(data: Turn['data']): { operation: Operation; body: unknown } {
  const { action, id, checkout, [PREFIX]: underKey, ...beside } = data;
  const payment = data[`${PREFIX}.payment`] ?? data[`${PREFIX}.payment_data`];
  const operation = [...ACTIONS].find(([id, { name }]) => action === id || action === name)?.[1];
  if (!operation) {
    const message = `Send a data part whose action is one of: ${[...ACTIONS.keys()].join(', ')}.`;
    throw new HttpError(400, action === undefined ? 'missing' : 'invalid', message, { param: '$.action' });
  }
  if (operation !== completeCheckout || !payment) return { operation, body: checkout ?? underKey ?? beside };
  // UCP's examples put either a whole payment or a single instrument under these keys.
  const isInstrument = Object.hasOwn(payment, 'handler_id');
  return { operation, body: { payment: isInstrument ? { instruments: [payment] } : payment } };
}
