import { ApplicationFailure, workflowInfo, type WorkflowInterceptors } from '@temporalio/workflow';
import type { Rejection } from './messages.ts';

const PARKED: Rejection = 'Parked';

/**
 * A local activity that was asked for during a replay, and has no result on record, starts with the next workflow task.
 * SDK 1.28 skips that start when the task brings nothing but updates, so the work could wait until the checkout expires.
 * This turns those updates away with a reason that makes the API send a signal, whose task does start it.
 */
export function interceptors(): WorkflowInterceptors {
  const parked = new Set<number>();
  const isReplaying = (): boolean => workflowInfo().unsafe.isReplaying;

  return {
    outbound: [
      {
        scheduleLocalActivity(input, next) {
          const result = next(input);
          if (isReplaying()) parked.add(input.seq);
          const forget = (): boolean => parked.delete(input.seq);
          void result.then(forget, forget);
          return result;
        },
      },
    ],
    inbound: [
      {
        // A rejection leaves no trace in the history, so it may depend on what a replay would not see.
        validateUpdate(input, next) {
          if (parked.size > 0) throw ApplicationFailure.nonRetryable(PARKED, PARKED);
          next(input);
        },
        handleSignal(input, next) {
          if (!isReplaying()) parked.clear();
          return next(input);
        },
      },
    ],
  };
}
