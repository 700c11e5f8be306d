import { isGrpcServiceError, WorkflowUpdateRPCTimeoutOrCancelledError } from '@temporalio/client';
import { HttpError } from '../src/http/http-error.ts';

const GRPC_RESOURCE_EXHAUSTED = 8;

export function isTimeout(error: unknown): boolean {
  return error instanceof WorkflowUpdateRPCTimeoutOrCancelledError;
}

/** Temporal says this of an eleventh update in flight, and of one that reaches a workflow as it closes. */
export function isOverloaded(error: unknown): boolean {
  const cause = error instanceof Error ? error.cause : undefined;
  return isGrpcServiceError(cause) && Number(cause.code) === GRPC_RESOURCE_EXHAUSTED;
}

export function unavailable(cause: unknown): HttpError {
  const message = 'The shop cannot answer right now. Send the same request again.';
  return Object.assign(new HttpError(503, 'service_unavailable', message, { retryAfterSeconds: 1 }), {
    cause,
  });
}
