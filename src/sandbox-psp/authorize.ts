import type { RouterContext } from '@koa/router';
import { z } from 'zod';
import { readJson, validate } from '../http/body.ts';
import { HttpError } from '../http/http-error.ts';
import type { Decline } from '../payments/provider.ts';
import { deriveId, randomId } from '../secrets/tokens.ts';
import type { Verdict } from './cards.ts';
import { type Answer, answerOnce, idempotencyKey } from './idempotency.ts';
import { type Entry, entriesOfCheckout, saveEntry } from './ledger.ts';
import { requireEntry } from './look-ups.ts';
import type { Sandbox } from './sandbox.ts';
import { approve, decline, failChallenge } from './transitions.ts';
import { breachOf, findToken } from './vault.ts';
import type { Intent } from './wire.ts';

const intentRequest = z.object({
  token: z.string().optional(),
  vault_token: z.string().optional(),
  amount: z.int().nonnegative(),
  currency: z.string().length(3).toLowerCase().optional(),
  checkout_session_id: z.string().optional(),
  capture_method: z.enum(['manual', 'automatic']).default('manual'),
  request_3ds: z.boolean().optional(),
  return_url: z.url({ protocol: /^https?$/ }).optional(),
});

const authentication = z.object({
  cryptogram: z.string(),
  eci: z.string(),
  transaction_id: z.string(),
  version: z.string(),
  amount: z.int().optional(),
});

/** Spends a vault token. A fault of the token itself makes no intent, since no issuer was asked. */
export async function createIntent(sandbox: Sandbox, ctx: RouterContext): Promise<void> {
  const request = validate(intentRequest, await readJson(ctx));
  const tokenId = request.token ?? request.vault_token;
  if (tokenId === undefined) throw new HttpError(400, 'missing', '$.token: Required', { param: '$.token' });

  await answerOnce(sandbox, ctx, { request }, async (sql) => {
    const token = await findToken(sql, tokenId);
    if (!token) return declined({ code: 'token_invalid', detail: 'No such token' });
    const { allowance, verdict } = token;
    const { amount, currency = allowance.currency } = request;
    const checkoutId = request.checkout_session_id ?? allowance.checkout_session_id;
    const now = Date.now();

    const breach = breachOf(allowance, { amount, currency, checkoutId, merchantId: sandbox.merchantId }, now);
    if (breach) return declined(breach);
    const earlier = await entriesOfCheckout(sql, checkoutId);
    if (earlier.some((entry) => entry.tokenId === tokenId && holdsItsToken(entry))) {
      return declined({ code: 'token_used', detail: 'The token has already been used' });
    }

    const intent: Intent = {
      id: randomId('pi'),
      checkout_session_id: checkoutId,
      status: 'requires_action',
      amount,
      currency,
      amount_captured: 0,
      capture_method: request.capture_method,
      refunds: [],
      card: token.card,
      created_at: now,
    };
    const fresh = {
      intent,
      tokenId,
      key: idempotencyKey(ctx),
      wasAuthorized: false,
      returnUrl: request.return_url,
    };
    const isSteppedUp = request.request_3ds && verdict.kind === 'approve';
    const entry = askIssuer(
      fresh,
      isSteppedUp ? { kind: 'challenge', network: 'visa' } : verdict,
      sandbox.publicUrl,
    );
    await saveEntry(sql, entry);
    return answerWith(entry.intent);
  });
}

/** Answers a challenge with the result of 3DS that was run elsewhere. A settled challenge stays as it is. */
export async function authenticateIntent(sandbox: Sandbox, ctx: RouterContext): Promise<void> {
  const request = validate(authentication, await readJson(ctx));

  await answerOnce(sandbox, ctx, { request }, async (sql) => {
    const entry = await requireEntry(sql, ctx.params.id);
    if (entry.intent.status !== 'requires_action') return answerWith(entry.intent);

    const proof = deriveId(sandbox.key, 'proof', request.cryptogram, request.transaction_id);
    const earlier = await entriesOfCheckout(sql, entry.intent.checkout_session_id);
    const fault = earlier.some((other) => other.proof === proof)
      ? 'The 3DS cryptogram has already been used'
      : faultIn(request, entry.intent);
    const settled = fault ? failChallenge(entry, fault) : approve({ ...entry, proof });
    await saveEntry(sql, settled);
    return answerWith(settled.intent);
  });
}

/** A challenge that was failed or voided gives its token back. */
function holdsItsToken({ wasAuthorized, intent }: Entry): boolean {
  return wasAuthorized || intent.status === 'requires_action';
}

function askIssuer(entry: Entry, verdict: Verdict, publicUrl: string): Entry {
  switch (verdict.kind) {
    case 'approve':
      return approve(entry);
    case 'decline':
      return decline(entry, verdict.decline);
    case 'challenge': {
      const challengeId = randomId('challenge');
      const challenge = { url: `${publicUrl}/challenges/${challengeId}`, network: verdict.network };
      return { ...entry, challengeId, intent: { ...entry.intent, challenge } };
    }
  }
}

function faultIn(result: z.output<typeof authentication>, intent: Intent): string | undefined {
  if (!/^[A-Za-z0-9+/]{20,64}={0,2}$/.test(result.cryptogram)) return 'The 3DS cryptogram is malformed';
  if (!/^\d\d$/.test(result.eci)) return 'The electronic commerce indicator is malformed';
  if (result.transaction_id === '') return 'The 3DS transaction id is empty';
  if ((result.amount ?? intent.amount) !== intent.amount) return 'The 3DS result is for another amount';
  return undefined;
}

function answerWith(intent: Intent): Answer {
  return intent.decline ? declined(intent.decline, intent) : { status: 200, body: intent };
}

function declined(reason: Decline, intent?: Intent): Answer {
  const error = { type: 'invalid_request', code: reason.code, message: reason.detail };
  return { status: 402, body: { ...error, status: 'declined', decline: reason, ...intent } };
}
