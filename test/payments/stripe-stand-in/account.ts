// The objects and state rules of one Stripe account, as https://docs.stripe.com/api describes them.
import { hashKey, randomId } from '../../../src/secrets/tokens.ts';

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly fields: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

/** Stripe's test payment methods, with the error code and decline code of those that fail. */
const CARDS = {
  pm_card_visa: undefined,
  pm_card_riskLevelElevated: undefined,
  pm_card_threeDSecure2Required: undefined,
  pm_card_chargeDeclined: ['card_declined', 'generic_decline'],
  pm_card_chargeDeclinedInsufficientFunds: ['card_declined', 'insufficient_funds'],
  pm_card_chargeDeclinedExpiredCard: ['expired_card', 'expired_card'],
};

export type TestCard = keyof typeof CARDS;
export type Metadata = Record<string, string>;

export interface Token {
  id: string;
  created: number;
  card: TestCard;
  usage_limits: { currency: string; max_amount: number; expires_at: number };
  deactivated_reason: string | null;
}

export interface Refund {
  id: string;
  amount: number;
  payment_intent: string;
  status: string;
  failure_reason?: string;
  metadata: Metadata;
}

export interface Intent {
  id: string;
  created: number;
  amount: number;
  currency: string;
  capture_method: string;
  metadata: Metadata;
  status: string;
  amount_received: number;
  cancellation_reason: string | null;
  last_payment_error: object | null;
  next_action: object | null;
  token?: Token;
  returnUrl?: string;
  charge?: {
    id: string;
    status: string;
    failure_code?: string;
    outcome?: object;
    payment_method_details: object;
  };
  /** Newest first, like every list of Stripe's. */
  refunds: Refund[];
  dispute?: { id: string; amount: number; payment_intent: string; status: string };
}

export const now = () => Math.floor(Date.now() / 1000);

export const missing = (kind: string, id: string) =>
  new ApiError(404, `No such ${kind}: '${id}'`, { code: 'resource_missing' });

export class Account {
  readonly tokens = new Map<string, Token>();
  /** Newest first. */
  readonly intents: Intent[] = [];
  /** The status that new refunds start in. */
  refundStatus = 'succeeded';

  constructor(
    private readonly announce: (type: string, object: object) => void,
    private readonly challengeUrl: (intentId: string) => string | undefined,
  ) {}

  grant(card: string, usage_limits: Token['usage_limits']) {
    if (!(card in CARDS)) throw missing('PaymentMethod', card);
    const token = {
      id: randomId('spt'),
      created: now(),
      card: card as TestCard,
      usage_limits,
      deactivated_reason: null,
    };
    this.tokens.set(token.id, token);
    return token;
  }

  token(id: string) {
    const token = this.tokens.get(id);
    if (!token) throw missing('shared_payment_token', id);
    if (token.usage_limits.expires_at <= now()) token.deactivated_reason ??= 'expired';
    return token;
  }

  intent(id: string) {
    const intent = this.intents.find((candidate) => candidate.id === id);
    if (!intent) throw missing('payment_intent', id);
    return intent;
  }

  create(fields: Pick<Intent, 'amount' | 'currency' | 'capture_method' | 'metadata'>) {
    if (!/^[a-z]{3}$/.test(fields.currency))
      throw new ApiError(400, 'Invalid currency', { param: 'currency' });
    if (fields.amount < 50)
      throw new ApiError(400, 'Amount is too small', { code: 'amount_too_small', param: 'amount' });
    const intent: Intent = {
      ...fields,
      id: randomId('pi'),
      created: now(),
      status: 'requires_payment_method',
      amount_received: 0,
      cancellation_reason: null,
      last_payment_error: null,
      next_action: null,
      refunds: [],
    };
    this.intents.unshift(intent);
    return intent;
  }

  confirm(
    intent: Intent,
    options: {
      tokenId?: string;
      returnUrl?: string;
      hasProof: boolean;
      wantsChallenge: boolean;
      noAction: boolean;
    },
  ) {
    expectStatus(intent, 'confirm', 'requires_payment_method', 'requires_action');
    const token = options.tokenId === undefined ? intent.token : this.token(options.tokenId);
    if (!token) throw new ApiError(400, 'This PaymentIntent has no payment method.');
    this.checkLimits(token, intent);
    Object.assign(intent, {
      token,
      last_payment_error: null,
      returnUrl: options.returnUrl ?? intent.returnUrl,
    });

    const needsAction =
      (token.card === 'pm_card_threeDSecure2Required' || options.wantsChallenge) && !options.hasProof;
    const [code, decline_code] =
      (needsAction && options.noAction ? ['authentication_required'] : CARDS[token.card]) ?? [];
    if (code) {
      intent.charge = {
        id: randomId('ch'),
        status: 'failed',
        failure_code: code,
        outcome: { reason: decline_code },
        payment_method_details: cardDetails(intent, false),
      };
      this.fail(intent, { type: 'card_error', code, decline_code, message: 'The card was declined.' });
      throw new ApiError(402, 'The card was declined.', { type: 'card_error', code, decline_code });
    }
    if (!needsAction) return this.approve(intent);
    const url = intent.returnUrl && this.challengeUrl(intent.id);
    intent.status = 'requires_action';
    intent.next_action = url
      ? { type: 'redirect_to_url', redirect_to_url: { url } }
      : { type: 'shared_payment_token_action' };
  }

  answerChallenge(intent: Intent, passes: boolean) {
    expectStatus(intent, 'authenticate', 'requires_action');
    if (passes) this.approve(intent);
    else
      this.fail(intent, { code: 'payment_intent_authentication_failure', message: 'Authentication failed.' });
  }

  capture(intent: Intent, amount = intent.amount) {
    expectStatus(intent, 'capture', 'requires_capture');
    if (amount > intent.amount)
      throw new ApiError(400, 'More than is capturable', { code: 'amount_too_large' });
    Object.assign(intent, { status: 'succeeded', amount_received: amount });
    if (intent.token) intent.token.deactivated_reason = 'consumed';
    this.announceIntent('succeeded', intent);
  }

  cancel(intent: Intent, reason: string | null = null) {
    expectStatus(intent, 'cancel', 'requires_payment_method', 'requires_action', 'requires_capture');
    Object.assign(intent, {
      status: 'canceled',
      cancellation_reason: reason,
      last_payment_error: null,
      next_action: null,
    });
    this.announceIntent('canceled', intent);
  }

  refund(intent: Intent, amount: number | undefined, metadata: Metadata = {}) {
    if (intent.status !== 'succeeded')
      throw new ApiError(400, 'This PaymentIntent has no successful charge to refund.');
    if (intent.dispute && intent.dispute.status !== 'won') {
      throw new ApiError(400, 'The charge has been charged back.', { code: 'charge_disputed' });
    }
    const left = intent.refunds
      .filter(({ status }) => status !== 'failed')
      .reduce((rest, refund) => rest - refund.amount, intent.amount_received);
    if (left === 0)
      throw new ApiError(400, 'The charge is already refunded.', { code: 'charge_already_refunded' });
    if ((amount ?? left) > left)
      throw new ApiError(400, 'More than the unrefunded amount.', { param: 'amount' });
    const refund = {
      id: randomId('re'),
      amount: amount ?? left,
      payment_intent: intent.id,
      status: this.refundStatus,
      metadata,
    };
    intent.refunds.unshift(refund);
    this.announce('refund.created', refund);
    return refund;
  }

  failRefund(intent: Intent, refundId: string) {
    const refund = intent.refunds.find(({ id }) => id === refundId);
    if (!refund) throw missing('refund', refundId);
    Object.assign(refund, { status: 'failed', failure_reason: 'expired_or_canceled_card' });
    this.announce('refund.failed', refund);
  }

  dispute(intent: Intent, status: string) {
    expectStatus(intent, 'dispute', 'succeeded');
    const type = intent.dispute ? 'charge.dispute.closed' : 'charge.dispute.created';
    intent.dispute = {
      id: randomId('du'),
      amount: intent.amount_received,
      payment_intent: intent.id,
      ...intent.dispute,
      status,
    };
    this.announce(type, intent.dispute);
  }

  /** These refusals have no `code`, as test mode is reported to answer. */
  private checkLimits(token: Token, intent: Intent) {
    const isHolder = (other: Intent) =>
      other !== intent && other.token === token && other.status !== 'canceled';
    const fault = [
      this.token(token.id).deactivated_reason && 'is deactivated',
      this.intents.some(isHolder) && 'is being used for another payment intent',
      token.usage_limits.currency !== intent.currency && 'is for another currency',
      token.usage_limits.max_amount < intent.amount && 'does not cover the amount',
    ].find(Boolean);
    if (fault) throw new ApiError(400, `The shared payment granted token ${token.id} ${fault}.`);
  }

  private approve(intent: Intent) {
    const outcome = {
      risk_level: intent.token?.card === 'pm_card_riskLevelElevated' ? 'elevated' : 'normal',
    };
    const payment_method_details = cardDetails(intent, intent.status === 'requires_action');
    Object.assign(intent, {
      status: 'requires_capture',
      next_action: null,
      charge: { id: randomId('ch'), status: 'succeeded', outcome, payment_method_details },
    });
    if (intent.capture_method === 'manual') this.announceIntent('amount_capturable_updated', intent);
    else this.capture(intent);
  }

  private fail(intent: Intent, error: object) {
    Object.assign(intent, {
      status: 'requires_payment_method',
      last_payment_error: error,
      next_action: null,
      token: undefined,
    });
    this.announceIntent('payment_failed', intent);
  }

  private announceIntent(change: string, intent: Intent) {
    this.announce(`payment_intent.${change}`, showIntent(intent, []));
  }
}

function cardDetails({ token }: Intent, passed3ds: boolean) {
  const three_d_secure = passed3ds ? { result: 'authenticated' } : null;
  return {
    type: 'card',
    card: { fingerprint: hashKey(token?.card ?? '').slice(0, 16), country: 'US', three_d_secure },
  };
}

function expectStatus({ status }: Intent, action: string, ...allowed: string[]) {
  if (allowed.includes(status)) return;
  throw new ApiError(400, `Cannot ${action} a PaymentIntent whose status is ${status}.`, {
    code: 'payment_intent_unexpected_state',
  });
}

/** Linked objects are ids unless expanded, and an expanded list holds ten items. */
export function showIntent(
  { token, returnUrl, charge, refunds, dispute, ...intent }: Intent,
  expand: string[],
) {
  const refundList = { object: 'list', data: refunds.slice(0, 10), has_more: refunds.length > 10 };
  const fullCharge = charge && {
    ...charge,
    disputed: dispute !== undefined,
    refunds: expand.includes('latest_charge.refunds') ? refundList : undefined,
  };
  const method = token && { id: `pm_${intent.id.slice(3)}`, card: { brand: 'visa' } };
  return {
    ...intent,
    object: 'payment_intent',
    client_secret: `${intent.id}_secret_placeholder`,
    latest_charge:
      (expand.some((path) => path.startsWith('latest_charge')) ? fullCharge : charge?.id) ?? null,
    payment_method: (expand.includes('payment_method') ? method : method?.id) ?? null,
  };
}
