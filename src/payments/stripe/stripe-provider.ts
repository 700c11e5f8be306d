import Stripe from 'stripe';
import {
  type AuthenticateRequest,
  type Authorization,
  authorizationOf,
  type AuthorizeRequest,
  type Decline,
  type EventReading,
  type MoveRequest,
  type MoveResult,
  OutcomeUnknown,
  type Payment,
  type PaymentProvider,
} from '../provider.ts';
import { toStripeAmount } from './amounts.ts';
import { declineAsMetadata, declineOf, type GrantedToken, tokenDecline } from './declines.ts';
import { readStripeEvent } from './events.ts';
import {
  cardOf,
  type ChangeParams,
  CHECKOUT_FIELD,
  hasFailed,
  type Intent,
  Intents,
  isBlank,
  KEY_FIELD,
} from './intents.ts';
import { ask, isReplay, Refusal, retrieve, type Write, writeConverging, writeGuarded } from './requests.ts';

/** Stripe remembers an idempotency key for at least 24 hours. The hour to spare is for clocks that differ. */
const KEY_LIFE_MS = 23 * 60 * 60 * 1000;

const INEXACT = 'Stripe cannot take this amount in this currency exactly';
const NO_SUCH_PAYMENT = { kind: 'refused', reason: 'Stripe has no such payment made by Evertill' } as const;

export interface StripeProviderOptions {
  secretKey: string;
  webhookSecret: string;
  merchantId: string;
  /** For each request to Stripe. One method may make several. */
  timeoutMs: number;
  apiUrl?: string;
}

/** Charges Stripe's shared payment tokens. docs/stripe.md says why each retry is safe. */
export class StripeProvider implements PaymentProvider {
  readonly id = 'stripe';
  readonly merchantId: string;
  private readonly stripe: Stripe;
  private readonly intents: Intents;

  constructor(private readonly options: StripeProviderOptions) {
    this.merchantId = options.merchantId;
    this.stripe = stripeClient(options);
    this.intents = new Intents(this.stripe);
  }

  /**
   * Makes a blank intent, then confirms it. A single call could do both, but a 500 stored under its key would hide
   * whether money is held. This way a stray intent is harmless, and the confirmed one is known by its id.
   */
  async authorize(request: AuthorizeRequest): Promise<Authorization> {
    const token = await this.findToken(request.token);
    if (!token)
      return { kind: 'declined', decline: { code: 'token_invalid', detail: 'Stripe has no such token' } };

    // An attempt is younger than its token, so only with an old token can Stripe have forgotten the key.
    const mayBeForgotten = Date.now() - token.created * 1000 > KEY_LIFE_MS;
    const earlier = mayBeForgotten
      ? await this.intents.confirmedUnder(request.checkoutId, request.key)
      : undefined;
    const intent = earlier ?? (await this.createIntent(request));
    if (intent instanceof Refusal) {
      return { kind: 'declined', decline: { code: 'amount_not_accepted', detail: intent.message } };
    }
    if (!isBlank(intent)) return this.conclude(intent);

    const { intent: confirmed, refusal } = await this.intents.change(intent.id, 'confirm', request.key, {
      // The SDK's type demands a `type` too, which Stripe's own requests with a token leave out.
      payment_method_data: {
        shared_payment_granted_token: token.id,
      } as Stripe.PaymentIntentConfirmParams.PaymentMethodData,
      return_url: request.returnUrl,
      payment_method_options: request.wantsChallenge
        ? { card: { request_three_d_secure: 'challenge' } }
        : undefined,
    });
    return this.conclude(
      confirmed,
      refusal && isBlank(confirmed) ? tokenDecline(token, intent, refusal) : undefined,
    );
  }

  async authenticate({ key, paymentId, proof }: AuthenticateRequest): Promise<Authorization> {
    const challenged = await this.intents.require(paymentId);
    if (challenged.status !== 'requires_action') return this.conclude(challenged);

    const { cryptogram, eci, transactionId, version } = proof;
    const three_d_secure = {
      cryptogram,
      electronic_commerce_indicator: eci,
      transaction_id: transactionId,
      version,
    };
    const { intent, refusal } = await this.intents.change(paymentId, 'confirm', `3ds:${key}`, {
      payment_method_options: { card: { three_d_secure } },
      error_on_requires_action: true,
    });
    const isRejected = refusal && intent.status === 'requires_action';
    return this.conclude(
      intent,
      isRejected ? { code: 'authentication_failed', detail: refusal.message } : undefined,
    );
  }

  async capture({ key, paymentId, amount, currency }: MoveRequest): Promise<MoveResult> {
    const amount_to_capture = toStripeAmount(amount, currency);
    if (amount_to_capture === undefined) return { kind: 'refused', reason: INEXACT };
    return this.move(paymentId, 'capture', key, (intent) => intent.amount_received === amount_to_capture, {
      amount_to_capture,
    });
  }

  void({ key, paymentId }: MoveRequest): Promise<MoveResult> {
    return this.move(paymentId, 'cancel', key, (intent) => intent.status === 'canceled');
  }

  async refund(request: MoveRequest): Promise<MoveResult> {
    const { key, paymentId } = request;
    const amount = toStripeAmount(request.amount, request.currency);
    if (amount === undefined) return { kind: 'refused', reason: INEXACT };
    const intent = await this.intents.get(paymentId);
    if (!intent) return NO_SUCH_PAYMENT;

    let refund =
      (await this.intents.refundUnder(intent, key)) ?? (await this.createRefund(intent, amount, key));
    if (refund instanceof Refusal) {
      // What left no room may be this very refund, made by a call that raced this one.
      refund = (await this.intents.refundUnder(await this.intents.require(paymentId), key)) ?? refund;
    }
    if (refund instanceof Refusal) return { kind: 'refused', reason: refund.message };
    if (!hasFailed(refund)) return { kind: 'done', reference: refund.id };
    return { kind: 'refused', reason: `The refund failed: ${refund.failure_reason ?? refund.status}` };
  }

  async lookUp(paymentId: string): Promise<Payment | undefined> {
    const intent = await this.intents.get(paymentId);
    return intent && !isBlank(intent) ? this.intents.toPayment(intent) : undefined;
  }

  async findAttempt(checkoutId: string, key: string, since?: number): Promise<Payment | undefined> {
    const intent = await this.intents.confirmedUnder(checkoutId, key, since);
    return intent && this.intents.toPayment(intent);
  }

  async *list(since: number): AsyncIterable<Payment> {
    for await (const intent of this.intents.since(since)) {
      if (!isBlank(intent) && intent.status !== 'processing') yield await this.intents.toPayment(intent);
    }
  }

  readEvent(body: string, headers: Record<string, string | string[] | undefined>): EventReading {
    return readStripeEvent(body, String(headers['stripe-signature'] ?? ''), this.options.webhookSecret);
  }

  private async findToken(id: string): Promise<GrantedToken | undefined> {
    return /^spt_\w{1,250}$/.test(id)
      ? retrieve(this.stripe.sharedPayment.grantedTokens.retrieve(id))
      : undefined;
  }

  /** The intent of this key as it is now, or Stripe's refusal of the amount. */
  private async createIntent({
    key,
    checkoutId,
    currency,
    ...request
  }: AuthorizeRequest): Promise<Intent | Refusal> {
    const amount = toStripeAmount(request.amount, currency);
    if (amount === undefined) return new Refusal(INEXACT);
    const metadata = { [CHECKOUT_FIELD]: checkoutId, [KEY_FIELD]: key };
    const params = { amount, currency: currency.toLowerCase(), capture_method: 'manual', metadata } as const;

    const made = await writeConverging(`create:${key}`, (options) =>
      this.stripe.paymentIntents.create(params, options),
    );
    if (!(made instanceof Refusal))
      return isReplay(made.lastResponse.headers) ? this.intents.require(made.id) : made;
    if (made.param === 'amount' || made.param === 'currency' || made.code?.startsWith('amount_too_'))
      return made;
    throw new Error(`Stripe refused to make a payment: ${made.message}`);
  }

  /** A failed intent can be confirmed again, say by a call still on its way. Cancelling makes the decline final. */
  private async conclude(intent: Intent, rejection?: Decline): Promise<Authorization> {
    const hasFailedAttempt = intent.status === 'requires_payment_method';
    const decline = rejection ?? (hasFailedAttempt ? declineOf(intent) : undefined);
    if (!decline) return authorizationOf(await this.intents.toPayment(intent));
    await ask(this.stripe.paymentIntents.update(intent.id, { metadata: declineAsMetadata(decline) }));
    const { intent: closed } = await this.intents.change(intent.id, 'cancel', 'declined');
    if (closed.status !== 'canceled')
      throw new OutcomeUnknown(`${intent.id} was declined, but is ${closed.status}`);
    return { kind: 'declined', paymentId: intent.id, decline, card: cardOf(closed) };
  }

  private async move(
    id: string,
    action: 'capture' | 'cancel',
    key: string,
    isDone: (intent: Intent) => boolean,
    params?: ChangeParams,
  ): Promise<MoveResult> {
    const before = await this.intents.get(id);
    if (!before) return NO_SUCH_PAYMENT;
    if (isDone(before)) return { kind: 'done', reference: id };
    const { intent, refusal } = await this.intents.change(id, action, key, params);
    if (isDone(intent)) return { kind: 'done', reference: id };
    if (refusal && intent.status !== 'processing') return { kind: 'refused', reason: refusal.message };
    throw new OutcomeUnknown(`Stripe has yet to ${action} ${id}: it is ${intent.status}`);
  }

  private createRefund(intent: Intent, amount: number, key: string): Promise<Stripe.Refund | Refusal> {
    const idempotencyKey = `refund:${intent.id}:${key}`;
    const write: Write<Stripe.Refund> = (options) =>
      this.stripe.refunds.create(
        { payment_intent: intent.id, amount, metadata: { [KEY_FIELD]: key } },
        options,
      );
    // Stripe may finish a refund after its 500, so a new key is safe only where a second refund would not fit.
    return amount * 2 > intent.amount_received
      ? writeGuarded(idempotencyKey, write)
      : ask(write({ idempotencyKey }));
  }
}

export function stripeClient(
  options: Pick<StripeProviderOptions, 'secretKey' | 'timeoutMs' | 'apiUrl'>,
): Stripe {
  const { protocol, hostname: host, port } = new URL(options.apiUrl ?? 'https://api.stripe.com');
  const isPlain = protocol === 'http:';
  return new Stripe(options.secretKey, {
    host,
    port: port || (isPlain ? 80 : 443),
    protocol: isPlain ? 'http' : 'https',
    timeout: options.timeoutMs,
    // Retries are the workflow's job, where they are durable and can be seen.
    maxNetworkRetries: 0,
    telemetry: false,
  });
}
