import { request } from 'undici';
import { messageOf } from '../errors.ts';
import {
  type Intent,
  type IntentPage,
  type SandboxEvent,
  SIGNATURE_HEADER,
  signEvent,
} from '../sandbox-psp/wire.ts';
import { secretsMatch } from '../secrets/tokens.ts';
import {
  type AuthenticateRequest,
  type Authorization,
  authorizationOf,
  type AuthorizeRequest,
  type CardPageRequest,
  type Decline,
  type EventReading,
  type MoveRequest,
  type MoveResult,
  OutcomeUnknown,
  type Payment,
  type PaymentProvider,
} from './provider.ts';

const EVENT_TOLERANCE_SECONDS = 300;

export interface SandboxProviderOptions {
  url: string;
  key: string;
  merchantId: string;
  timeoutMs: number;
}

interface Reply {
  status: number;
  body: { id?: string; code?: string; message?: string; decline?: Decline; card?: Intent['card'] };
}

/** The client of the sandbox PSP. It tries each call once: retries are the workflow's job. */
export class SandboxProvider implements PaymentProvider {
  readonly id = 'sandbox';
  readonly merchantId: string;

  constructor(private readonly options: SandboxProviderOptions) {
    this.merchantId = options.merchantId;
  }

  async authorize({
    key,
    checkoutId,
    token,
    amount,
    currency,
    returnUrl,
    wantsChallenge,
  }: AuthorizeRequest): Promise<Authorization> {
    const body = {
      token,
      amount,
      currency,
      checkout_session_id: checkoutId,
      return_url: returnUrl,
      request_3ds: wantsChallenge,
    };
    return authorizationIn(
      await this.call('/agentic_commerce/create_and_process_payment_intent', { key, body }),
    );
  }

  async authenticate({ key, paymentId, proof }: AuthenticateRequest): Promise<Authorization> {
    const { transactionId, ...rest } = proof;
    const body = { ...rest, transaction_id: transactionId };
    return authorizationIn(await this.call(`${pathOf(paymentId)}/authenticate`, { key, body }));
  }

  capture(move: MoveRequest): Promise<MoveResult> {
    return this.move('capture', move);
  }

  void(move: MoveRequest): Promise<MoveResult> {
    return this.move('void', move);
  }

  refund(move: MoveRequest): Promise<MoveResult> {
    return this.move('refund', move);
  }

  async lookUp(paymentId: string): Promise<Payment | undefined> {
    const reply = await this.call(pathOf(paymentId));
    return reply.body.code === 'no_such_payment' ? undefined : paymentOf(accepted(reply) as Intent);
  }

  async findAttempt(checkoutId: string, key: string): Promise<Payment | undefined> {
    const { data } = await this.search({ checkout_session_id: checkoutId, idempotency_key: key });
    return data.map(paymentOf)[0];
  }

  async *list(since: number): AsyncIterable<Payment> {
    let cursor: string | undefined;
    do {
      const page = await this.search(cursor === undefined ? { since: String(since) } : { cursor });
      yield* page.data.map(paymentOf);
      cursor = page.next_cursor;
    } while (cursor !== undefined);
  }

  async openCardPage({ checkoutId, returnUrl, cancelUrl, ...price }: CardPageRequest): Promise<string> {
    const body = { ...price, checkout_session_id: checkoutId, return_url: returnUrl, cancel_url: cancelUrl };
    return (accepted(await this.call('/v1/card_pages', { body })) as { url: string }).url;
  }

  readEvent(body: string, headers: Record<string, string | string[] | undefined>): EventReading {
    const signature = String(headers[SIGNATURE_HEADER]);
    const sentAt = Number(/^t=(\d+),/.exec(signature)?.[1]);
    if (Number.isNaN(sentAt) || !secretsMatch(signature, signEvent(this.options.key, body, sentAt))) {
      return { kind: 'forged', reason: 'The signature is missing or does not match' };
    }
    if (Math.abs(Date.now() / 1000 - sentAt) > EVENT_TOLERANCE_SECONDS) {
      return { kind: 'forged', reason: `The timestamp is over ${EVENT_TOLERANCE_SECONDS} seconds from now` };
    }
    const event = JSON.parse(body) as SandboxEvent;
    return { kind: 'payment_changed', eventId: event.id, paymentId: event.payment_intent_id };
  }

  private async move(
    name: 'capture' | 'void' | 'refund',
    { key, paymentId, amount }: MoveRequest,
  ): Promise<MoveResult> {
    const reply = await this.call(`${pathOf(paymentId)}/${name}`, {
      key,
      body: name === 'void' ? {} : { amount },
    });
    const { code, message = '' } = reply.body;
    if (code === 'refused' || code === 'no_such_payment') return { kind: 'refused', reason: message };
    const { id, refunds } = accepted(reply) as Intent;
    return { kind: 'done', reference: refunds.find((refund) => refund.key === key)?.id ?? id };
  }

  private async search(query: Record<string, string>): Promise<IntentPage> {
    return accepted(
      await this.call(`/v1/payment_intents/search?${new URLSearchParams(query).toString()}`),
    ) as IntentPage;
  }

  private async call(path: string, write?: { key?: string; body: object }): Promise<Reply> {
    const { url, key, timeoutMs } = this.options;
    try {
      const { statusCode: status, body } = await request(url + path, {
        method: write ? 'POST' : 'GET',
        headers: {
          authorization: `Bearer ${key}`,
          'content-type': 'application/json',
          'idempotency-key': write?.key,
        },
        body: write && JSON.stringify(write.body),
        signal: AbortSignal.timeout(timeoutMs),
      });
      const text = await body.text();
      if (status >= 500 || status === 429) throw new Error(`it answered ${status}`);
      return { status, body: JSON.parse(text) as Reply['body'] };
    } catch (error) {
      const cause =
        (error as Error).name === 'TimeoutError' ? `timed out after ${timeoutMs} ms` : messageOf(error);
      throw new OutcomeUnknown(`The sandbox PSP gave no outcome: ${cause}`);
    }
  }
}

function pathOf(paymentId: string): string {
  return `/v1/payment_intents/${encodeURIComponent(paymentId)}`;
}

/** Any other answer means a wrong key or a defect, which says nothing about the payment. */
function accepted({ status, body }: Reply): unknown {
  if (status === 200) return body;
  throw new Error(`The sandbox PSP answered ${status} ${body.code}: ${body.message}`);
}

function authorizationIn(reply: Reply): Authorization {
  const { id, decline, card } = reply.body;
  return decline
    ? { kind: 'declined', paymentId: id, decline, card }
    : authorizationOf(paymentOf(accepted(reply) as Intent));
}

function paymentOf(intent: Intent): Payment {
  const { id, status, amount, refunds, dispute, challenge, decline, card } = intent;
  return {
    id,
    checkoutId: intent.checkout_session_id,
    status,
    amount,
    currency: intent.currency.toUpperCase(),
    captured: intent.amount_captured,
    refunds,
    dispute,
    challenge,
    decline,
    card,
    createdAt: intent.created_at,
  };
}
