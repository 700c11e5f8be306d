import { defineQuery, defineSignal, defineUpdate } from '@temporalio/workflow';
import type { Checkout, CheckoutPatch, CheckoutRequest, Origin } from '../src/checkout/checkout.ts';
import type { Amount } from '../src/money/arithmetic.ts';
import type { CommandResult, OperatorRequest } from '../src/orders/operator-commands.ts';
import type { ThreeDsProof } from '../src/payments/provider.ts';
import type { Refusal } from '../src/pricing/quote.ts';
import { checkoutWorkflowId, settlementWorkflowId, TASK_QUEUE, VIEW_QUERY } from '../src/temporal/names.ts';

interface StartOptions {
  workflowId: string;
  taskQueue: string;
  workflowTaskTimeout: number;
  args: unknown[];
}

/** A workflow task that a dead worker held goes to another after this long. Temporal's default is 10 seconds. */
const WORKFLOW_TASK_TIMEOUT_MS = 3000;

function startOptions(workflowId: string, argument: unknown): StartOptions {
  return {
    workflowId,
    taskQueue: TASK_QUEUE,
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    args: [argument],
  };
}

export function checkoutStart(start: CheckoutStart): { type: string; options: StartOptions } {
  return { type: 'checkout', options: startOptions(checkoutWorkflowId(start.id), start) };
}

export interface CheckoutStart {
  id: string;
  origin: Origin;
  continueUrl: string;
  expiresAfterMs: number;
  challengeExpiresAfterMs: number;
}

/** One write from a caller. */
export interface Call<Body> {
  caller: string;
  /** Derived from the caller, the operation and the idempotency key; random without a key. */
  key: string;
  /** Temporal replays an answer by update id alone, so the answer carries this back to be compared. */
  fingerprint: string;
  /** New for every HTTP request. An answer that carries another one back is a replay. */
  nonce: string;
  receivedAt: number;
  /** Set on a call to pay that arrived while sales to its caller were paused. */
  paused?: boolean;
  body: Body;
}

export type Outcome =
  | { kind: 'ok'; checkout: Checkout }
  /** A challenge is open for this token, and nobody has answered it. */
  | { kind: 'authentication_needed'; checkout: Checkout }
  /** The checkout had ended before the call. */
  | { kind: 'finished'; checkout: Checkout }
  | { kind: 'refused'; refusal: Refusal }
  /** The call had no effect, because the database failed or for the `cause` that is given for the operator. */
  | { kind: 'unavailable'; cause?: string };

export interface Answer extends Pick<Call<unknown>, 'fingerprint' | 'nonce'> {
  outcome: Outcome;
}

/** Why a validator turned a call away. Temporal stores nothing for it, so its key stays free. */
export const REJECTIONS = ['NotFound', 'Finished', 'Busy', 'Paused', 'Parked'] as const;
export type Rejection = (typeof REJECTIONS)[number];

export type Authentication = { kind: 'passed'; proof: ThreeDsProof } | { kind: 'failed'; outcome: string };

export interface Pay {
  token: string;
  /** The total that a page showed the buyer. Without it, the last one that the checkout answered. */
  totalSeen?: Amount;
  /** What a protocol lets the caller add while paying. */
  patch: Pick<CheckoutPatch, 'buyer' | 'billingAddress' | 'extras'>;
}

export type ChallengeAnswer = Pay & Pick<Call<unknown>, 'key' | 'nonce'> & { authentication: Authentication };

export const createUpdate = defineUpdate<Answer, [Call<CheckoutRequest>]>('create');
export const changeUpdate = defineUpdate<Answer, [Call<CheckoutPatch>]>('update');
export const completeUpdate = defineUpdate<Answer, [Call<Pay>]>('complete');
export const cancelUpdate = defineUpdate<Answer, [Call<Pick<CheckoutPatch, 'extras'>>]>('cancel');
export const viewQuery = defineQuery<Checkout | undefined>(VIEW_QUERY);

/** The result of 3DS that the agent ran. The `complete` with the same key then waits for what comes of it. */
export const authenticationSignal = defineSignal<[ChallengeAnswer]>('authenticationResult');

/** Does nothing but give a checkout a workflow task. See parked-activities.ts. */
export const wakeSignal = defineSignal('wake');

/** The PSP reports a change to a payment, such as a buyer who has finished on its challenge page. */
export const paymentChangedSignal = defineSignal<[paymentId: string]>('paymentChanged');

/** How to start a checkout's settlement workflow. A finished one may be started again. */
export function settlementStart(checkoutId: string): { type: string; options: StartOptions } {
  return { type: 'settlement', options: startOptions(settlementWorkflowId(checkoutId), checkoutId) };
}

export const commandUpdate = defineUpdate<CommandResult | { kind: 'unavailable' }, [OperatorRequest]>(
  'command',
);
export const workDueSignal = defineSignal('workDue');

export function erasureStart(erasureId: string): { type: string; options: StartOptions } {
  return { type: 'erasure', options: startOptions(`erasure-${erasureId}`, erasureId) };
}

export function feedPushStart(agentId: string): { type: string; options: StartOptions } {
  return { type: 'feedPush', options: startOptions(`feed-${agentId}`, agentId) };
}
