import type { UpdateDefinition } from '@temporalio/common';
import { ApplicationFailure, condition, setHandler, workflowInfo } from '@temporalio/workflow';
import type { CheckoutSession } from './checkout-session.ts';
import {
  type Answer,
  type Call,
  cancelUpdate,
  type ChallengeAnswer,
  createUpdate,
  type Outcome,
  type Pay,
  type Rejection,
} from './messages.ts';

// Far below Temporal's 2,000 updates and 50 MiB a run, so that a checkout always has room to end.
const MAX_CALLS = 200;
const MAX_HISTORY_BYTES = 20 * 1024 * 1024;

const TOO_MANY: Outcome = {
  kind: 'refused',
  refusal: {
    code: 'too_many_changes',
    text: 'This checkout has been changed too often. Cancel it and open another.',
  },
};

/** Lets calls into a checkout: only its owner's, one at a time, and none once it is over. */
export class CheckoutCalls {
  private readonly keysSeen = new Set<string>();
  private readonly keysOfChallengeAnswers = new Set<string>();

  constructor(private readonly session: CheckoutSession) {}

  on<Body>(
    update: UpdateDefinition<Answer, [Call<Body>]>,
    work: (call: Call<Body>) => Promise<Outcome>,
  ): void {
    const { session } = this;
    const handle = async (call: Call<Body>): Promise<Answer> => {
      this.keysSeen.add(call.key);
      const outcome = this.keysOfChallengeAnswers.has(call.key)
        ? await this.outcomeOfChallenge()
        : await session.turns.take(async () => {
            const result = this.isWornOut && update.name !== cancelUpdate.name ? TOO_MANY : await work(call);

            session.publish();
            return result;
          });
      return { fingerprint: call.fingerprint, nonce: call.nonce, outcome };
    };
    const validator = (call: Call<Body>): void => {
      const rejection = this.rejectionOf(call, update.name === createUpdate.name);
      if (rejection) throw ApplicationFailure.nonRetryable(rejection, rejection);
    };
    setHandler(update, handle, { validator });
  }

  /** A result counts only for the challenged token, once, and never under a key that another call has used. */
  answerChallenge(answer: ChallengeAnswer): void {
    const { challenge } = this.session;
    if (challenge?.token !== answer.token || challenge.answer || this.keysSeen.has(answer.key)) return;
    challenge.answer = answer;
    this.keysOfChallengeAnswers.add(answer.key);
  }

  private async outcomeOfChallenge(): Promise<Outcome> {
    await condition(() => this.session.isOver || !this.isBusy);
    return { kind: 'ok', checkout: this.session.checkout };
  }

  private rejectionOf({ caller, key, paused, body }: Call<unknown>, opens: boolean): Rejection | undefined {
    const { start, current, isOver, challenge } = this.session;
    if (caller !== start.origin.caller || (!current && !opens)) return 'NotFound';
    if (this.keysOfChallengeAnswers.has(key)) return undefined;
    if (isOver) return 'Finished';
    // Calls wait in the API, not here: Temporal allows only ten updates in flight.
    if (this.isBusy) return 'Busy';
    // Decided here and not in the API, so that a retry of a payment that has begun still gets its answer.
    return paused && (body as Pay).token !== challenge?.token ? 'Paused' : undefined;
  }

  private get isBusy(): boolean {
    return this.session.turns.isTaken || this.session.hasWorkDue;
  }

  private get isWornOut(): boolean {
    return this.keysSeen.size > MAX_CALLS || workflowInfo().historySize > MAX_HISTORY_BYTES;
  }
}
