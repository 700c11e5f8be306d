import type { Context } from 'koa';
import { z } from 'zod';
import { readJson, validate } from '../http/body.ts';
import { HttpError } from '../http/http-error.ts';
import { randomId } from '../secrets/tokens.ts';
import { factsOf, isCardNumber, verdictFor } from './cards.ts';
import { answerOnce, idempotencyKey } from './idempotency.ts';
import type { Sandbox } from './sandbox.ts';
import { saveToken } from './vault.ts';

const OPTIONAL_KEY = { keyRequired: false, conflictStatus: 409 };

const VERSIONS = new Map([
  ['2025-09-29', OPTIONAL_KEY],
  ['2025-12-12', OPTIONAL_KEY],
  ['2026-01-16', OPTIONAL_KEY],
  ['2026-01-30', OPTIONAL_KEY],
  ['2026-04-17', { keyRequired: true, conflictStatus: 422 }],
]);

/** Gravest first. */
const ADVICE = ['blocked', 'manual_review', 'authorized'] as const;

const metadata = z.record(z.string(), z.string());

const delegation = z.object({
  payment_method: z.object({
    type: z.literal('card'),
    card_number_type: z.enum(['fpan', 'network_token']),
    number: z.string(),
    exp_month: z.string().optional(),
    exp_year: z.string().optional(),
    cvc: z.string().optional(),
    display_card_funding_type: z.enum(['credit', 'debit', 'prepaid']),
    metadata,
  }),
  allowance: z.object({
    reason: z.literal('one_time'),
    max_amount: z.int().nonnegative(),
    currency: z.string().regex(/^[a-z]{3}$/, 'Expected a lower-case ISO 4217 code'),
    checkout_session_id: z.string().min(1).max(256),
    merchant_id: z.string().max(256),
    expires_at: z.iso.datetime({ offset: true }),
  }),
  // May be empty in every version: the older schemas forbid that, but real agents send it.
  risk_signals: z.array(
    z.object({
      type: z.string(),
      score: z.int(),
      action: z.enum(ADVICE),
    }),
  ),
  metadata,
});

type Delegation = z.output<typeof delegation>;

/** ACP's `POST /agentic_commerce/delegate_payment`: a card and an allowance become a vault token. */
export async function delegatePayment(sandbox: Sandbox, ctx: Context): Promise<void> {
  const { keyRequired, conflictStatus } = rulesOf(ctx.get('API-Version'));
  if (keyRequired && !ctx.get('Idempotency-Key')) {
    throw new HttpError(400, 'idempotency_key_required', 'The Idempotency-Key header is required.');
  }
  const { request, key, payment_method: card, allowance, risk_signals: signals } = await readDelegation(ctx);

  await answerOnce(sandbox, ctx, { request, conflictStatus }, async (sql) => {
    checkCard(card);
    const id = randomId('vt');
    const agentAdvice = ADVICE.find((advice) => signals.some(({ action }) => action === advice));
    const facts = { ...factsOf(sandbox.key, card.number), agentAdvice };
    await saveToken(sql, { id, allowance, verdict: verdictFor(card.number), card: facts });
    const metadata = { merchant_id: allowance.merchant_id, idempotency_key: key };
    return { status: 201, body: { id, created: new Date().toISOString(), metadata } };
  });
}

function rulesOf(version: string): typeof OPTIONAL_KEY {
  const rules = VERSIONS.get(version);
  if (rules) return rules;
  const code = version ? 'unsupported_api_version' : 'missing_api_version';
  throw new HttpError(400, code, `Set API-Version to one of ${[...VERSIONS.keys()].join(', ')}.`);
}

async function readDelegation(ctx: Context): Promise<Delegation & { request: unknown; key?: string }> {
  try {
    const request = await readJson(ctx);
    return { ...validate(delegation, request), request, key: idempotencyKey(ctx) };
  } catch (error) {
    // ACP's error schema has no other code for a bad request to this route.
    if (error instanceof HttpError)
      throw new HttpError(error.status, 'invalid_card', error.message, error.details);
    throw error;
  }
}

function checkCard({ number, exp_month: month, exp_year: year, cvc }: Delegation['payment_method']): void {
  const refuse = (field: string, message: string): never => {
    throw new HttpError(422, 'invalid_card', message, { param: `$.payment_method.${field}` });
  };
  if (!isCardNumber(number)) refuse('number', 'The card number is not valid.');
  if (cvc !== undefined && !/^\d{3,4}$/.test(cvc)) refuse('cvc', 'The CVC must have three or four digits.');
  if (month !== undefined && !/^(0?[1-9]|1[0-2])$/.test(month))
    refuse('exp_month', 'The month must be 01 to 12.');
  if (year === undefined) return;
  if (!/^\d{4}$/.test(year)) refuse('exp_year', 'The year must have four digits.');
  // Date.UTC counts months from 0, so this is the first instant after the month on the card.
  if (Date.UTC(Number(year), Number(month ?? 12)) <= Date.now()) refuse('exp_year', 'The card has expired.');
}
