import Stripe from 'stripe';
import { randomId } from '../../secrets/tokens.ts';
import { OutcomeUnknown } from '../provider.ts';

const { StripeError, StripeCardError, StripeInvalidRequestError } = Stripe.errors;

/** Stripe understood the request and did not carry it out. */
export class Refusal {
  constructor(
    readonly message: string,
    readonly code?: string,
    readonly param?: string,
  ) {}
}

/** Stripe keeps a 500 under its idempotency key and repeats it for a day, so that key is no use until then. */
export class KeyStuck extends OutcomeUnknown {}

export type Write<Result> = (options: { idempotencyKey: string }) => Promise<Result>;

/** Sorts the SDK's errors into refusals, unknown outcomes, and faults of the set-up such as a wrong key. */
export async function ask<Result>(request: Promise<Result>): Promise<Result | Refusal> {
  try {
    return await request;
  } catch (error) {
    if (!(error instanceof StripeError)) throw error;
    // The SDK's error is not kept as a cause: it holds the request's token and the intent's client secret.
    const message = redact(error.message);
    const status = error.statusCode;
    if (error instanceof StripeCardError || error instanceof StripeInvalidRequestError) {
      return new Refusal(message, error.code, error.param);
    }
    const isOurs = status === 401 || status === 403 || error instanceof Stripe.errors.StripeIdempotencyError;
    const isStuck = status !== undefined && status >= 500 && isReplay(error.headers);
    const Fault = isOurs ? Error : isStuck ? KeyStuck : OutcomeUnknown;
    throw new Fault(`Stripe ${status === undefined ? 'gave no answer' : `answered ${status}`}: ${message}`);
  }
}

/** For a request that Stripe has no reason to refuse. */
export async function insist<Result>(request: Promise<Result>): Promise<Result> {
  const answer = await ask(request);
  if (answer instanceof Refusal) throw new Error(`Stripe refused a request: ${answer.message}`);
  return answer;
}

export async function retrieve<Result>(request: Promise<Result>): Promise<Result | undefined> {
  const answer = await ask(request);
  if (!(answer instanceof Refusal)) return answer;
  if (answer.code === 'resource_missing') return undefined;
  throw new Error(`Stripe refused a look-up: ${answer.message}`);
}

export async function* everyItem<Item>(
  list: Stripe.ApiListPromise<Item> | Stripe.ApiSearchResultPromise<Item>,
): AsyncIterable<Item> {
  for (let next = await insist(list.next()); !next.done; next = await insist(list.next())) yield next.value;
}

/** Only for a write that Stripe's own state lets happen once, such as a capture: a stuck key is replaced. */
export async function writeGuarded<Result>(key: string, write: Write<Result>): Promise<Result | Refusal> {
  try {
    return await ask(write({ idempotencyKey: key }));
  } catch (error) {
    if (!(error instanceof KeyStuck)) throw error;
    return ask(write({ idempotencyKey: randomId('retry') }));
  }
}

/** Steps past stuck keys in a fixed order, so that every caller arrives at the same result. */
export async function writeConverging<Result>(key: string, write: Write<Result>): Promise<Result | Refusal> {
  for (let step = 0; ; step++) {
    try {
      return await ask(write({ idempotencyKey: `${key}:${step}` }));
    } catch (error) {
      if (!(error instanceof KeyStuck)) throw error;
    }
  }
}

export function isReplay(headers: Record<string, string> | undefined): boolean {
  return headers?.['idempotent-replayed'] === 'true';
}

export function redact(text: string): string {
  return text.replace(/\b(spt|sk|rk|pm)_[\w*]+/g, '$1_…');
}
