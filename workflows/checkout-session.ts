import { setCurrentDetails, sleep, upsertSearchAttributes } from '@temporalio/workflow';
import {
  type Checkout,
  type CheckoutRequest,
  isFinished,
  statusBeforePayment,
} from '../src/checkout/checkout.ts';
import type { QuoteQuestion } from '../src/checkout/quoting.ts';
import type { AlreadyClosed } from '../src/checkout/steps.ts';
import { OPEN, searchStatusOf, summaryOf } from '../src/checkout/summary.ts';
import type { Amount } from '../src/money/arithmetic.ts';
import type { Quote } from '../src/pricing/quote.ts';
import { CHECKOUT_STATUS } from '../src/temporal/search-attributes.ts';
import type { ChallengeAnswer, CheckoutStart, Outcome } from './messages.ts';
import { Turns } from './turns.ts';

/** A timer that is never canceled, which would cost an event. Canceling the workflow sets it off early. */
export class Deadline {
  hasPassed = false;

  constructor(afterMs: number, summary: string) {
    const pass = (): void => void (this.hasPassed = true);
    sleep(afterMs, { summary }).then(pass, pass);
  }
}

/** A payment that waits for 3DS. It holds the checkout's stock. */
export interface OpenChallenge {
  paymentId: string;
  token: string;
  deadline: Deadline;
  answer?: ChallengeAnswer;
}

/** What a checkout's workflow remembers. */
export class CheckoutSession {
  readonly turns = new Turns();
  readonly expiry: Deadline;
  /** Absent until the first call has been priced. */
  current?: Checkout;
  /** Set when the checkout ends without ever having opened. */
  neverOpened?: string;
  challenge?: OpenChallenge;
  paymentAttempts = 0;
  /** Payments that the PSP has reported on. A report can overtake the answer to the call that made the payment. */
  readonly changedPayments = new Set<string>();

  private readonly createdAt = Date.now();
  private readonly totals: { total: Amount; since: number }[] = [];
  private published = OPEN;

  constructor(readonly start: CheckoutStart) {
    this.expiry = new Deadline(start.expiresAfterMs, 'The checkout expires');
  }

  get checkout(): Checkout {
    if (!this.current) throw new Error('The checkout has not been opened');
    return this.current;
  }

  get isOver(): boolean {
    return this.current ? isFinished(this.current.status) : this.neverOpened !== undefined;
  }

  get isChallengeAnswered(): boolean {
    return (
      !!this.challenge && (!!this.challenge.answer || this.changedPayments.has(this.challenge.paymentId))
    );
  }

  /** Whether a signal or a timer has left work for the main function. */
  get hasWorkDue(): boolean {
    return this.isChallengeAnswered || !!this.challenge?.deadline.hasPassed || this.expiry.hasPassed;
  }

  get summary(): string {
    return this.current ? summaryOf(this.current) : `Not opened: ${this.neverOpened ?? 'no request yet'}`;
  }

  question(request: CheckoutRequest): QuoteQuestion {
    const shown = this.current?.quote.lines.map((line) => line.productId) ?? [];
    const { id: checkoutId, origin } = this.start;
    return { checkoutId, request, shown, offers: this.current?.quote.offers, customerId: origin.customerId };
  }

  /** The total that a caller could have seen when it sent a call. A later one was not agreed to. */
  totalSeenAt(time: number): Amount {
    return (this.totals.findLast(({ since }) => since < time) ?? this.totals[0])?.total ?? 0;
  }

  accept(request: CheckoutRequest, quote: Quote, suggestions = this.current?.suggestions): void {
    const { id, origin, continueUrl, expiresAfterMs } = this.start;
    const { createdAt } = this;
    this.totals.push({ total: quote.totals.total, since: quote.quotedAt });
    this.current = {
      id,
      origin,
      status: this.challenge ? 'challenged' : statusBeforePayment(quote),
      request,
      quote,
      suggestions,
      challenge: this.challenge && this.current?.challenge,
      continueUrl,
      createdAt,
      updatedAt: Date.now(),
      expiresAt: createdAt + expiresAfterMs,
    };
  }

  change(changes: Partial<Checkout>): void {
    this.current = { ...this.checkout, updatedAt: Date.now(), ...changes };
  }

  /** The answer to a call that a step has stopped. An ending that the database holds becomes this workflow's too. */
  outcomeOf(stop: AlreadyClosed | Extract<Outcome, { kind: 'refused' | 'unavailable' }>): Outcome {
    if (stop.kind !== 'closed') return stop;
    this.current = stop.checkout;
    return { kind: 'finished', checkout: stop.checkout };
  }

  /** Shows the present state in the Web UI. */
  publish(): void {
    setCurrentDetails(this.summary);
    const status = this.current ? searchStatusOf(this.current) : this.neverOpened && 'refused';
    if (!status || status === this.published) return;
    this.published = status;
    upsertSearchAttributes([{ key: CHECKOUT_STATUS, value: status }]);
  }
}
