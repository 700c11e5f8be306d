import type Stripe from 'stripe';
import type { Decline, DeclineCode } from '../provider.ts';
import { redact, type Refusal } from './requests.ts';

export type GrantedToken = Stripe.SharedPayment.GrantedToken;

const CODES = new Map<string, DeclineCode>([
  ['insufficient_funds', 'insufficient_funds'],
  ['expired_card', 'card_expired'],
  ['authentication_required', 'authentication_failed'],
  ['payment_intent_authentication_failure', 'authentication_failed'],
]);

const CODE_FIELD = 'evertill_decline_code';
const DETAIL_FIELD = 'evertill_decline_detail';
const MAX_METADATA_LENGTH = 500;

export function declineOf({
  metadata,
  last_payment_error: error,
}: Stripe.PaymentIntent): Decline | undefined {
  const noted = metadata[CODE_FIELD] as DeclineCode | undefined;
  if (noted) return { code: noted, detail: metadata[DETAIL_FIELD] ?? '' };
  if (!error) return undefined;
  const reason = error.decline_code ?? error.code ?? error.type;
  return { code: CODES.get(reason) ?? 'card_declined', detail: redact(`${reason}: ${error.message ?? ''}`) };
}

/** Stripe forgets an intent's last error when the intent changes, and never records the refusal of a token. */
export function declineAsMetadata({ code, detail }: Decline): Stripe.MetadataParam {
  return { [CODE_FIELD]: code, [DETAIL_FIELD]: detail.slice(0, MAX_METADATA_LENGTH) };
}

/** Stripe's refusal of a token has no code, and one wording for expired, spent and revoked. The token says more. */
export function tokenDecline(token: GrantedToken, intent: Stripe.PaymentIntent, refusal: Refusal): Decline {
  return { code: tokenFault(token, intent, refusal), detail: refusal.message };
}

function tokenFault(
  token: GrantedToken,
  { amount, currency }: Stripe.PaymentIntent,
  refusal: Refusal,
): DeclineCode {
  const { deactivated_reason: reason, usage_limits: limits, usage_details: usage } = token;
  if (reason === 'revoked') return 'token_invalid';
  if (reason === 'consumed' || reason === 'resolved') return 'token_used';
  if (reason === 'expired' || (limits?.expires_at ?? Infinity) * 1000 <= Date.now()) return 'token_expired';
  if (limits && limits.currency !== currency) return 'amount_not_accepted';
  if (limits && amount > limits.max_amount - (usage?.amount_captured?.value ?? 0))
    return 'allowance_exceeded';
  return refusal.message.includes('another payment') ? 'token_used' : 'token_invalid';
}
