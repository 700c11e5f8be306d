import type Stripe from 'stripe';
import { type CardFacts, type Challenge, OutcomeUnknown, type Payment } from '../provider.ts';
import { fromStripeAmount } from './amounts.ts';
import { declineOf } from './declines.ts';
import { everyItem, isReplay, Refusal, retrieve, writeGuarded } from './requests.ts';

export type Intent = Stripe.PaymentIntent;

export type ChangeParams = Pick<Stripe.PaymentIntentCaptureParams, 'amount_to_capture'> &
  Pick<
    Stripe.PaymentIntentConfirmParams,
    'payment_method_data' | 'payment_method_options' | 'return_url' | 'error_on_requires_action'
  >;

export const CHECKOUT_FIELD = 'evertill_checkout_id';
export const KEY_FIELD = 'evertill_key';

const EXPAND = ['latest_charge.refunds', 'payment_method'];
const EXPAND_EACH = EXPAND.map((path) => `data.${path}`);

/** Twice the hour by which Stripe says that search can lag during an outage. */
const SEARCH_LAG_MS = 2 * 60 * 60 * 1000;

const RISK_LEVELS = ['normal', 'elevated', 'highest'] as const;

const DISPUTE_ENDINGS = new Map<string, 'won' | 'lost'>([
  ['won', 'won'],
  ['warning_closed', 'won'],
  ['lost', 'lost'],
  // A dispute is prevented by giving the money back.
  ['prevented', 'lost'],
]);

function chargeOf({ latest_charge: charge }: Intent): Stripe.Charge | undefined {
  return typeof charge === 'object' && charge ? charge : undefined;
}

/** From the charge, which also a declined payment has. Radar's other levels say that it does not know. */
export function cardOf(intent: Intent): CardFacts | undefined {
  const charge = chargeOf(intent);
  const card = charge?.payment_method_details?.card;
  if (!card) return undefined;
  return {
    fingerprint: card.fingerprint ?? undefined,
    country: card.country ?? undefined,
    providerRisk: RISK_LEVELS.find((level) => level === charge.outcome?.risk_level),
    passed3ds: card.three_d_secure?.result === 'authenticated',
  };
}

/** Made, but never confirmed: it holds no money and is not yet a payment. */
export function isBlank(intent: Intent): boolean {
  return intent.status === 'requires_payment_method' && !declineOf(intent);
}

export function hasFailed({ status }: Stripe.Refund): boolean {
  return status === 'failed' || status === 'canceled';
}

/** Reads and changes the PaymentIntents that Evertill made. */
export class Intents {
  constructor(private readonly stripe: Stripe) {}

  async get(id: string): Promise<Intent | undefined> {
    const intent = await retrieve(this.stripe.paymentIntents.retrieve(id, { expand: EXPAND }));
    return intent?.metadata[CHECKOUT_FIELD] === undefined ? undefined : intent;
  }

  async require(id: string): Promise<Intent> {
    const intent = await this.get(id);
    if (!intent) throw new Error(`Stripe has no payment ${id} made by Evertill`);
    return intent;
  }

  /** Confirms, captures or cancels. A replay or a refusal does not show the present state, so that is read anew. */
  async change(
    id: string,
    action: 'confirm' | 'capture' | 'cancel',
    key: string,
    params: ChangeParams = {},
  ): Promise<{ intent: Intent; refusal?: Refusal }> {
    const answer = await writeGuarded(`${action}:${id}:${key}`, (options) =>
      this.stripe.paymentIntents[action](id, { ...params, expand: EXPAND }, options),
    );
    if (answer instanceof Refusal) return { intent: await this.require(id), refusal: answer };
    return { intent: isReplay(answer.lastResponse.headers) ? await this.require(id) : answer };
  }

  /** Newest first. Unlike search, a list is never behind. */
  async *since(time: number): AsyncIterable<Intent> {
    const created = { gte: Math.floor(time / 1000) };
    for await (const intent of everyItem(
      this.stripe.paymentIntents.list({ created, limit: 100, expand: EXPAND_EACH }),
    )) {
      if (intent.metadata[CHECKOUT_FIELD] !== undefined) yield intent;
    }
  }

  /** The intent that was confirmed under a key: the list covers what search may not have indexed yet. */
  async confirmedUnder(checkoutId: string, key: string, since = 0): Promise<Intent | undefined> {
    const query = `metadata["${KEY_FIELD}"]:${JSON.stringify(key)}`;
    let canceled: Intent | undefined;
    for (const source of [
      () => everyItem(this.stripe.paymentIntents.search({ query })),
      () => this.since(Math.max(Date.now() - SEARCH_LAG_MS, since)),
    ]) {
      for await (const { id, metadata } of source()) {
        if (metadata[KEY_FIELD] !== key || metadata[CHECKOUT_FIELD] !== checkoutId) continue;
        const intent = await this.require(id);
        // A 500 can leave a blank twin behind, which someone may have canceled since.
        if (intent.status === 'canceled') canceled ??= intent;
        else if (!isBlank(intent)) return intent;
      }
    }
    return canceled;
  }

  /** The key in a refund's metadata outlives the idempotency key. */
  async refundUnder(intent: Intent, key: string): Promise<Stripe.Refund | undefined> {
    return (await this.refundsOf(intent)).find(({ metadata }) => metadata?.[KEY_FIELD] === key);
  }

  private async refundsOf(intent: Intent): Promise<Stripe.Refund[]> {
    if (intent.amount_received === 0) return [];
    const firstPage = chargeOf(intent)?.refunds;
    if (firstPage && !firstPage.has_more) return firstPage.data;
    const refunds: Stripe.Refund[] = [];
    for await (const refund of everyItem(
      this.stripe.refunds.list({ payment_intent: intent.id, limit: 100 }),
    )) {
      refunds.push(refund);
    }
    return refunds;
  }

  async toPayment(intent: Intent): Promise<Payment> {
    const currency = intent.currency.toUpperCase();
    const captured = fromStripeAmount(intent.amount_received, currency);
    const refunds = (await this.refundsOf(intent))
      .filter((refund) => !hasFailed(refund))
      .map(({ id, metadata, amount }) => ({
        id,
        key: metadata?.[KEY_FIELD],
        amount: fromStripeAmount(amount, currency),
      }))
      .reverse();
    const refunded = refunds.reduce((sum, { amount }) => sum + amount, 0);
    const status = statusOf(intent, refunded >= captured);
    return {
      id: intent.id,
      checkoutId: intent.metadata[CHECKOUT_FIELD] ?? '',
      status,
      amount: fromStripeAmount(intent.amount, currency),
      currency,
      captured,
      refunds,
      dispute: await this.disputeOf(intent, currency),
      challenge: status === 'requires_action' ? challengeOf(intent) : undefined,
      decline: status === 'declined' ? declineOf(intent) : undefined,
      card: cardOf(intent),
      createdAt: intent.created * 1000,
    };
  }

  private async disputeOf(intent: Intent, currency: string): Promise<Payment['dispute']> {
    if (!chargeOf(intent)?.disputed) return undefined;
    for await (const { id, amount, status } of everyItem(
      this.stripe.disputes.list({ payment_intent: intent.id }),
    )) {
      return {
        id,
        amount: fromStripeAmount(amount, currency),
        status: DISPUTE_ENDINGS.get(status) ?? 'open',
      };
    }
    return undefined;
  }
}

function statusOf(intent: Intent, isRefunded: boolean): Payment['status'] {
  const { id, status } = intent;
  if (status === 'requires_action') return 'requires_action';
  if (status === 'requires_capture') return 'authorized';
  if (status === 'succeeded') return isRefunded ? 'refunded' : 'captured';
  const isOver = status === 'canceled' || status === 'requires_payment_method';
  if (isOver && declineOf(intent)) return 'declined';
  if (status === 'canceled') return 'voided';
  throw new OutcomeUnknown(`Stripe has not settled ${id}: it is ${status}`);
}

function challengeOf({ next_action: action, payment_method: method }: Intent): Challenge {
  const brand = typeof method === 'object' ? method?.card?.brand : undefined;
  return {
    // Without a URL the challenge belongs to the agent's own wallet, and Stripe reports its end by webhook.
    url: action?.redirect_to_url?.url ?? undefined,
    network: brand === 'visa' || brand === 'mastercard' || brand === 'amex' ? brand : 'other',
  };
}
