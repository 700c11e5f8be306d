import type { Headers, WorkflowInterceptors } from '@temporalio/workflow';
import { TRACE_HEADER } from '../src/temporal/names.ts';

type Next<Input, Result> = (input: Input) => Result;

/**
 * Puts each activity in the trace of the last message that its workflow took. A checkout takes one call at a time,
 * so that is the request which caused it. Nothing here awaits, so a replay runs the same with and without tracing.
 */
export function interceptors(): WorkflowInterceptors {
  let latest: Headers[string] | undefined;

  function note<Input extends { headers: Headers }, Result>(input: Input, next: Next<Input, Result>): Result {
    latest = input.headers[TRACE_HEADER] ?? latest;
    return next(input);
  }

  function pass<Input extends { headers: Headers }, Result>(input: Input, next: Next<Input, Result>): Result {
    return next(latest ? { ...input, headers: { ...input.headers, [TRACE_HEADER]: latest } } : input);
  }

  return {
    inbound: [{ execute: note, handleUpdate: note, handleSignal: note }],
    outbound: [{ scheduleActivity: pass, scheduleLocalActivity: pass, continueAsNew: pass }],
  };
}
