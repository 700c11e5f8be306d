import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Client,
  WithStartWorkflowOperation,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowHandle,
  WorkflowNotFoundError,
  WorkflowUpdateFailedError,
  type WorkflowUpdateHandle,
} from '@temporalio/client';
import { ApplicationFailure, type UpdateDefinition } from '@temporalio/common';
import { withLateSuggestions } from '../src/agents/checkout-advice.ts';
import { findClosedCheckout } from '../src/checkout/checkout-store.ts';
import type { Checkout, CheckoutPatch, CheckoutRequest, Origin } from '../src/checkout/checkout.ts';
import { areSalesPaused } from '../src/controls/pause-store.ts';
import { OPEN } from '../src/checkout/summary.ts';
import { HttpError } from '../src/http/http-error.ts';
import { Load } from '../src/limits/load.ts';
import { OpenCheckouts } from '../src/limits/open-checkouts.ts';
import { deriveId, fingerprint, randomId } from '../src/secrets/tokens.ts';
import type { Services } from '../src/services.ts';
import { checkoutWorkflowId } from '../src/temporal/names.ts';
import { AGENT, CHECKOUT_STATUS, PROTOCOL } from '../src/temporal/search-attributes.ts';
import {
  type Answer,
  type Authentication,
  authenticationSignal,
  type Call,
  cancelUpdate,
  changeUpdate,
  checkoutStart,
  completeUpdate,
  createUpdate,
  type Outcome,
  type Pay,
  type Rejection,
  REJECTIONS,
  viewQuery,
  wakeSignal,
} from '../workflows/messages.ts';
import { isPassing, isTimeout, unavailable } from './temporal-errors.ts';
import { UpdateQueues } from './update-queues.ts';

const CHECKOUT_ID = /^cs_[0-9a-f]{32}$/;
const MAX_CALL_BYTES = 256 * 1024;
const LAST_LOOK_MS = 3000;
const ORDER_POLL_MS = 50;
const QUERY_PAUSE_MS = 100;

export interface CheckoutRef {
  id: string;
  caller: string;
}

export interface Idempotency {
  key?: string;
  /** The request as sent. The same key with anything else here is a conflict. */
  input: unknown;
}

export type Result =
  | (Exclude<Outcome, { kind: 'unavailable' }> & { replayed: boolean })
  /** A payment's outcome is still unknown. `isOwn` when this very request started it. */
  | { kind: 'in_progress'; checkout: Checkout; isOwn: boolean }
  | { kind: 'not_found' }
  | { kind: 'conflict' };

/** Turns any protocol's commands into workflow messages. Throws a 503 when it cannot get an answer. */
export class Checkouts {
  private readonly queues = new UpdateQueues();
  private readonly load: Load;
  private readonly openCheckouts: OpenCheckouts;

  constructor(
    private readonly services: Services,
    private readonly client: Client,
  ) {
    const { limits, checkout } = services.shop;
    this.load = new Load(limits, checkout.answerWithin);
    this.openCheckouts = new OpenCheckouts(limits, client, services.log);
  }

  async create(origin: Origin, request: CheckoutRequest, idempotency: Idempotency): Promise<Result> {
    const { shop, secret, links, database } = this.services;
    if (await areSalesPaused(database.read, origin.caller)) throw salesPaused();
    const call = this.call(origin.caller, createUpdate, request, idempotency);
    // A retry derives the same id, and so finds the same workflow.
    const id = deriveId(secret, 'cs', call.key);
    const { type, options } = checkoutStart({
      id,
      origin,
      continueUrl: links.checkout(id),
      expiresAfterMs: shop.checkout.expiresAfter,
      challengeExpiresAfterMs: shop.checkout.challengeExpiresAfter,
    });
    const start = (): WithStartWorkflowOperation<() => Promise<unknown>> =>
      new WithStartWorkflowOperation(type, {
        ...options,
        args: options.args as [],
        workflowIdConflictPolicy: 'USE_EXISTING',
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
        typedSearchAttributes: [
          { key: CHECKOUT_STATUS, value: OPEN },
          { key: PROTOCOL, value: `${origin.protocol}/${origin.version}` },
          { key: AGENT, value: origin.caller },
        ],
      });
    return this.load.opening(async () => {
      await this.openCheckouts.admit(origin.caller, async () => !!idempotency.key && !!(await this.find(id)));
      return this.answer({ id, caller: origin.caller }, createUpdate, call, (updateId) =>
        this.client.workflow.startUpdateWithStart(createUpdate, {
          args: [call],
          updateId,
          waitForStage: 'ACCEPTED',
          startWorkflowOperation: start(),
        }),
      );
    });
  }

  update(ref: CheckoutRef, patch: CheckoutPatch, idempotency: Idempotency): Promise<Result> {
    return this.send(ref, changeUpdate, this.call(ref.caller, changeUpdate, patch, idempotency));
  }

  async complete(
    ref: CheckoutRef,
    { authentication, ...pay }: Pay & { authentication?: Authentication },
    idempotency: Idempotency,
  ): Promise<Result> {
    const call = this.call(ref.caller, completeUpdate, pay, idempotency);
    if (authentication && (await this.get(ref))?.status === 'challenged') {
      const answer = { ...pay, key: call.key, nonce: call.nonce, authentication };
      await this.signal(ref, call, (handle) => handle.signal(authenticationSignal, answer));
    }
    const paused = await areSalesPaused(this.services.database.read, ref.caller);
    return this.orPlacedOrder(ref, call, this.send(ref, completeUpdate, paused ? { ...call, paused } : call));
  }

  cancel(ref: CheckoutRef, patch: Pick<CheckoutPatch, 'extras'>, idempotency: Idempotency): Promise<Result> {
    return this.send(ref, cancelUpdate, this.call(ref.caller, cancelUpdate, patch, idempotency));
  }

  /** A stranger's checkout is as absent as one that never was. */
  async get({ id, caller }: CheckoutRef): Promise<Checkout | undefined> {
    const checkout = await this.find(id);
    return checkout?.origin.caller === caller ? withLateSuggestions(this.services, checkout) : undefined;
  }

  /** For the operator, and for a buyer whose signed link has been checked. */
  async find(id: string): Promise<Checkout | undefined> {
    return this.load.carrying(() => this.view(id, Date.now() + this.services.shop.checkout.answerWithin));
  }

  private async view(id: string, deadline: number): Promise<Checkout | undefined> {
    if (!CHECKOUT_ID.test(id)) return undefined;
    const closed = await findClosedCheckout(this.services.database.read, id);
    if (closed) return closed;
    const handle = this.client.workflow.getHandle(checkoutWorkflowId(id));
    try {
      const open = await this.load.inTurn({ deadline }, () =>
        this.client.withDeadline(deadline, () => handle.query(viewQuery)),
      );
      if (open) this.services.recorder.saw(open);
      return open;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return undefined;
      // Temporal keeps only one query waiting behind a workflow task.
      if (!isPassing(error) || Date.now() + QUERY_PAUSE_MS >= deadline) throw unavailable(error);
      await sleep(QUERY_PAUSE_MS);
      return this.view(id, deadline);
    }
  }

  private call<Body>(
    caller: string,
    { name }: { name: string },
    body: Body,
    idempotency: Idempotency,
  ): Call<Body> {
    if (Buffer.byteLength(JSON.stringify(body)) > MAX_CALL_BYTES) {
      throw new HttpError(
        413,
        'request_too_large',
        `A checkout keeps at most ${MAX_CALL_BYTES} bytes of a request.`,
        {
          param: '$',
        },
      );
    }
    const { secret } = this.services;
    const nonce = randomId('req');
    return {
      caller,
      key: deriveId(secret, name, caller, idempotency.key ?? nonce),
      fingerprint: fingerprint(secret, idempotency.input),
      nonce,
      receivedAt: Date.now(),
      body,
    };
  }

  private async send<Body>(
    ref: CheckoutRef,
    update: UpdateDefinition<Answer, [Call<Body>]>,
    call: Call<Body>,
  ): Promise<Result> {
    if (!CHECKOUT_ID.test(ref.id)) return { kind: 'not_found' };
    const handle = this.client.workflow.getHandle(checkoutWorkflowId(ref.id));
    return this.load.carrying(() =>
      this.answer(ref, update, call, (updateId) =>
        handle.startUpdate(update, { args: [call], updateId, waitForStage: 'ACCEPTED' }),
      ),
    );
  }

  private async signal(
    { id }: CheckoutRef,
    call: Call<unknown>,
    send: (handle: WorkflowHandle) => Promise<void>,
  ): Promise<void> {
    const handle = this.client.workflow.getHandle(checkoutWorkflowId(id));
    await this.client
      .withDeadline(this.deadlineOf(call), () => send(handle))
      .catch((error: unknown) => {
        if (!(error instanceof WorkflowNotFoundError)) throw unavailable(error);
      });
  }

  /** Sends a call until the checkout takes it, and waits for its answer, but never past the deadline. */
  private async answer(
    ref: CheckoutRef,
    update: { name: string },
    call: Call<unknown>,
    start: (updateId: string) => Promise<WorkflowUpdateHandle<Answer>>,
  ): Promise<Result> {
    const deadline = this.deadlineOf(call);
    let generation = 1;
    // A turn ends when the checkout has accepted the call, so a slow PSP holds none.
    const execute = async (): Promise<Answer> => {
      const turn = { deadline, opens: update.name === createUpdate.name };
      const accepted = await this.load.inTurn(turn, () => start(`${call.key}-${generation}`));
      return accepted.result();
    };
    for (let pauseMs = 20; Date.now() < deadline; pauseMs = Math.min(pauseMs * 2, 500)) {
      const answer = await this.queues
        .run(ref.id, () => this.client.withDeadline(deadline, execute))
        .catch(rejectionIn);
      if (answer === 'NotFound') return { kind: 'not_found' };
      if (answer === 'Finished') return this.finished(ref, call);
      if (answer === 'Paused') throw salesPaused();
      if (answer === 'Parked') await this.signal(ref, call, (handle) => handle.signal(wakeSignal));
      if (answer === 'Busy' || answer === 'Parked') {
        await sleep(pauseMs);
        continue;
      }
      const replayed = answer.nonce !== call.nonce;
      if (answer.outcome.kind !== 'unavailable') {
        if ('checkout' in answer.outcome) this.services.recorder.saw(answer.outcome.checkout);
        return answer.fingerprint === call.fingerprint
          ? { ...answer.outcome, replayed }
          : { kind: 'conflict' };
      }
      if (!replayed) throw unavailable(new Error(answer.outcome.cause ?? "The worker's database failed"));
      // Temporal replays a failure under its update id for good, so a retry moves on to the next id.
      generation += 1;
    }
    return this.inProgress(ref, call);
  }

  /**
   * Temporal releases the answer of a purchase only after the first try of its capture and webhook.
   * The order is in the database before that, so a slow PSP or receiver need not keep the buyer waiting.
   */
  private async orPlacedOrder(
    { id }: CheckoutRef,
    call: Call<Pay>,
    answer: Promise<Result>,
  ): Promise<Result> {
    const answered = answer.then(
      () => true,
      () => true,
    );
    // Ever less often, or a crowd that waits would keep the database busy.
    const pause = (): Promise<boolean> => sleep(ORDER_POLL_MS + (Date.now() - call.receivedAt) / 4, false);
    while (!(await Promise.race([answered, pause()]))) {
      const checkout = await findClosedCheckout(this.services.database.read, id);
      if (checkout?.order && checkout.paidBy === call.nonce) return { kind: 'ok', checkout, replayed: false };
    }
    return answer;
  }

  private async finished({ id, caller }: CheckoutRef, call: Call<unknown>): Promise<Result> {
    const checkout = await findClosedCheckout(this.services.database.read, id);
    if (checkout?.origin.caller !== caller) return { kind: 'not_found' };
    // A 3DS result goes ahead as a signal, and can finish the purchase before its own call arrives.
    const isOwn = checkout.order && checkout.paidBy === call.nonce;
    return { kind: isOwn ? 'ok' : 'finished', checkout, replayed: false };
  }

  private async inProgress({ id, caller }: CheckoutRef, call: Call<unknown>): Promise<Result> {
    const checkout = await this.view(id, Date.now() + LAST_LOOK_MS);
    if (checkout?.origin.caller !== caller || checkout.status !== 'paying') {
      throw unavailable(new Error('The checkout did not answer in time'));
    }
    return { kind: 'in_progress', checkout, isOwn: checkout.paidBy === call.nonce };
  }

  private deadlineOf({ receivedAt }: Call<unknown>): number {
    return receivedAt + this.services.shop.checkout.answerWithin;
  }
}

function salesPaused(): HttpError {
  const message = 'The shop has paused sales, and this request has had no effect. Try again later.';
  return new HttpError(503, 'sales_paused', message, { retryAfterSeconds: 300 });
}

function rejectionIn(error: unknown): Rejection {
  if (error instanceof WorkflowUpdateFailedError && error.cause instanceof ApplicationFailure) {
    const { type } = error.cause;
    const rejection = REJECTIONS.find((each) => each === type);
    if (rejection) return rejection;
  }
  // A closed workflow and an unknown one look alike. The database tells them apart.
  if (error instanceof WorkflowNotFoundError || error instanceof WorkflowExecutionAlreadyStartedError)
    return 'Finished';
  if (isTimeout(error) || isPassing(error)) return 'Busy';
  throw unavailable(error);
}
