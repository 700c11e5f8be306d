import type { Amount } from '../money/arithmetic.ts';
import type { CardFacts, Challenge, Decline, Payment } from '../payments/provider.ts';
import { hmacHex } from '../secrets/tokens.ts';

/** A payment as the sandbox stores it and sends it. */
export interface Intent {
  id: string;
  checkout_session_id: string;
  status: Payment['status'];
  amount: Amount;
  /** Lower case, as in an allowance. */
  currency: string;
  amount_captured: Amount;
  capture_method: 'manual' | 'automatic';
  refunds: Payment['refunds'];
  dispute?: Payment['dispute'];
  challenge?: Challenge;
  decline?: Decline;
  card?: CardFacts;
  /** Epoch milliseconds. */
  created_at: number;
}

export interface IntentPage {
  data: Intent[];
  next_cursor?: string;
}

export interface SandboxEvent {
  id: string;
  type: 'payment_intent.changed';
  payment_intent_id: string;
}

export const SIGNATURE_HEADER = 'sandbox-signature';

export function signEvent(key: string, body: string, unixSeconds: number): string {
  return `t=${unixSeconds},v1=${hmacHex(key, `${unixSeconds}.${body}`)}`;
}
