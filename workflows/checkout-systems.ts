import { ActivityFailure, type RetryPolicy } from '@temporalio/workflow';
import type { QuoteQuestion } from '../src/checkout/quoting.ts';
import type { AnswersNeeded } from '../src/checkout/steps.ts';
import type { Outcome } from './messages.ts';
import { durably } from './steps.ts';

/** A caller is waiting, and can send the request again. */
const TWICE: RetryPolicy = { initialInterval: '100ms', maximumAttempts: 2 };
/** A new promotion, or a price that moves meanwhile, changes the questions. */
const MAX_ROUNDS = 3;

/**
 * Runs a local step that prices the checkout. If it needs the shop's own systems, they are asked in a regular
 * activity and the step runs again with their answers. A shop without any pays for nothing here.
 */
export async function withAnswers<Priced extends { kind: string }>(
  question: QuoteQuestion,
  step: (question: QuoteQuestion) => Promise<Priced | AnswersNeeded>,
): Promise<Exclude<Priced, AnswersNeeded> | Extract<Outcome, { kind: 'unavailable' }>> {
  let priced = await step(question);
  for (let round = 1; priced.kind === 'answers_needed'; round++) {
    if (round > MAX_ROUNDS) return { kind: 'unavailable', cause: 'The prices kept changing' };
    const asked = { ...question, offers: (priced as AnswersNeeded).offers };
    let answers: Pick<QuoteQuestion, 'gathered'>;
    try {
      answers = await durably("Ask the shop's systems", TWICE).askSystems(asked);
    } catch (error) {
      if (!(error instanceof ActivityFailure)) throw error;
      return { kind: 'unavailable', cause: (error.cause ?? error).message };
    }
    priced = await step({ ...asked, ...answers });
  }
  return priced as Exclude<Priced, AnswersNeeded>;
}
