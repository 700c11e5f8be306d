import type { Sql } from '../db/database.ts';
import type { Amount } from '../money/arithmetic.ts';
import type { CardFacts, Decline } from '../payments/provider.ts';
import type { Verdict } from './cards.ts';

export interface Allowance {
  max_amount: Amount;
  currency: string;
  checkout_session_id: string;
  merchant_id: string;
  expires_at: string;
}

export interface VaultToken {
  id: string;
  allowance: Allowance;
  verdict: Verdict;
  card: CardFacts;
}

export interface Charge {
  amount: Amount;
  currency: string;
  checkoutId: string;
  merchantId: string;
}

export async function saveToken(sql: Sql, token: VaultToken): Promise<void> {
  await sql`INSERT INTO vault_tokens (id, document) VALUES (${token.id}, ${JSON.stringify(token)})`;
}

export async function findToken(sql: Sql, id: string): Promise<VaultToken | undefined> {
  const [row] = await sql<{ document: string }>`SELECT document FROM vault_tokens WHERE id = ${id}`;
  return row && (JSON.parse(row.document) as VaultToken);
}

/** Why the allowance does not cover the charge, if it does not. */
export function breachOf(allowance: Allowance, charge: Charge, now: number): Decline | undefined {
  if (charge.merchantId !== allowance.merchant_id) {
    return { code: 'token_invalid', detail: 'The token was issued for another merchant' };
  }
  if (charge.checkoutId !== allowance.checkout_session_id) {
    return { code: 'token_invalid', detail: 'The token was issued for another checkout session' };
  }
  if (now >= Date.parse(allowance.expires_at)) {
    return { code: 'token_expired', detail: `The token expired at ${allowance.expires_at}` };
  }
  if (charge.currency !== allowance.currency) {
    return {
      code: 'amount_not_accepted',
      detail: `The token allows ${allowance.currency}, not ${charge.currency}`,
    };
  }
  if (charge.amount > allowance.max_amount) {
    return {
      code: 'allowance_exceeded',
      detail: `The token allows ${allowance.max_amount}, not ${charge.amount}`,
    };
  }
  if (charge.amount === 0) return { code: 'amount_not_accepted', detail: 'The amount is zero' };
  return undefined;
}
