import type { Amount } from '../money/arithmetic.ts';

/**
 * A payment service provider (PSP).
 *
 * A method returns only what the PSP has definitely said. After a time-out, a lost reply, a 5xx or a rate limit
 * it throws {@link OutcomeUnknown}, and Evertill looks the payment up or sends the same key again.
 */
export interface PaymentProvider {
  /** The payment handler id that agents see. */
  readonly id: string;
  /** The merchant that an agent must name in a token's allowance. */
  readonly merchantId: string;

  /** Holds the amount without capturing it. The same key never makes a second payment. */
  authorize(request: AuthorizeRequest): Promise<Authorization>;
  /** Continues a challenged payment with the result of 3DS that the agent ran. */
  authenticate(request: AuthenticateRequest): Promise<Authorization>;
  capture(request: MoveRequest): Promise<MoveResult>;
  /** Cancels a payment that is authorized or still challenged. One that is already voided or declined is `done`. */
  void(request: MoveRequest): Promise<MoveResult>;
  refund(request: MoveRequest): Promise<MoveResult>;

  lookUp(paymentId: string): Promise<Payment | undefined>;
  /**
   * The payment that `authorize` made under this key, which was first sent no earlier than `since`.
   * Undefined is not final: the call may still be on its way.
   */
  findAttempt(checkoutId: string, key: string, since?: number): Promise<Payment | undefined>;
  /** Every payment that Evertill made from `since` (epoch milliseconds) on. */
  list(since: number): AsyncIterable<Payment>;

  /** The URL of a page of the PSP's own that turns the buyer's card into a token. It charges nothing. */
  openCardPage?(request: CardPageRequest): Promise<string>;

  /** Verifies a webhook from the PSP. */
  readEvent(body: string, headers: Record<string, string | string[] | undefined>): EventReading;
}

export class OutcomeUnknown extends Error {
  override name = 'OutcomeUnknown';
}

export interface AuthorizeRequest {
  key: string;
  checkoutId: string;
  token: string;
  amount: Amount;
  currency: string;
  /** Where the PSP's challenge page sends the buyer afterwards. */
  returnUrl: string;
  /** Asks for 3DS even where the issuer would not. A card that has none may still be approved. */
  wantsChallenge?: boolean;
}

export interface CardPageRequest {
  /** The token is good for this checkout, up to this amount. */
  checkoutId: string;
  amount: Amount;
  currency: string;
  /** Where the page sends the buyer, with the query parameter `token` added. */
  returnUrl: string;
  cancelUrl: string;
}

export interface AuthenticateRequest {
  key: string;
  paymentId: string;
  proof: ThreeDsProof;
}

export interface ThreeDsProof {
  cryptogram: string;
  eci: string;
  transactionId: string;
  version: string;
}

export interface MoveRequest {
  key: string;
  paymentId: string;
  amount: Amount;
  currency: string;
}

export type MoveResult =
  | { kind: 'done'; reference: string }
  /** The PSP will not do it, however often it is asked. */
  | { kind: 'refused'; reason: string };

export type DeclineCode =
  | 'card_declined'
  | 'insufficient_funds'
  | 'card_expired'
  | 'authentication_failed'
  | 'token_invalid'
  | 'token_expired'
  | 'token_used'
  | 'allowance_exceeded'
  | 'amount_not_accepted'
  | 'payment_canceled';

export interface Decline {
  code: DeclineCode;
  /** The PSP's own words, for the operator. Never a token or a card number. */
  detail: string;
}

export interface Challenge {
  /** The PSP's page on which the buyer can authenticate. */
  url?: string;
  network: 'visa' | 'mastercard' | 'amex' | 'other';
}

/** What a PSP tells of the card behind a token, once it has been tried. An absent field is unknown. */
export interface CardFacts {
  /** The same for the same card number. */
  fingerprint?: string;
  /** The issuer's. */
  country?: string;
  providerRisk?: 'normal' | 'elevated' | 'highest';
  /** The gravest of the risk signals that the agent sent with the card. */
  agentAdvice?: 'authorized' | 'manual_review' | 'blocked';
  passed3ds?: boolean;
}

export type Authorization =
  | { kind: 'approved'; paymentId: string; card?: CardFacts }
  | { kind: 'challenged'; paymentId: string; challenge: Challenge }
  | { kind: 'declined'; paymentId?: string; decline: Decline; card?: CardFacts };

export interface Payment {
  id: string;
  checkoutId: string;
  /** `refunded` means in full; a partly refunded payment stays `captured`. */
  status: 'requires_action' | 'authorized' | 'captured' | 'voided' | 'declined' | 'refunded';
  amount: Amount;
  currency: string;
  captured: Amount;
  /** Refunds that have not failed. `key` is absent from one made outside Evertill. */
  refunds: { id: string; key?: string; amount: Amount }[];
  dispute?: { id: string; amount: Amount; status: 'open' | 'won' | 'lost' };
  challenge?: Challenge;
  decline?: Decline;
  card?: CardFacts;
  createdAt: number;
}

/** An event only says which payment changed. Evertill looks the payment up, so late or unordered events do no harm. */
export type EventReading =
  | { kind: 'payment_changed'; eventId: string; paymentId: string }
  | { kind: 'irrelevant' }
  | { kind: 'forged'; reason: string };

/** What a payment's present state means for the attempt that made it. */
export function authorizationOf({ id: paymentId, status, challenge, decline, card }: Payment): Authorization {
  switch (status) {
    case 'authorized':
    case 'captured':
      return { kind: 'approved', paymentId, card };
    case 'requires_action':
      return { kind: 'challenged', paymentId, challenge: challenge ?? { network: 'other' } };
    case 'declined':
    case 'voided':
    case 'refunded':
      return {
        kind: 'declined',
        paymentId,
        decline: decline ?? { code: 'payment_canceled', detail: `The payment is ${status}` },
        card,
      };
  }
}
