import { isGrpcServiceError, WorkflowUpdateRPCTimeoutOrCancelledError } from '@temporalio/client';
import { HttpError } from '../src/http/http-error.ts';

const GRPC_RESOURCE_EXHAUSTED = 8;

export function isTimeout(error: unknown): boolean {
  return error instanceof WorkflowUpdateRPCTimeoutOrCancelledError;
}

/** Temporal gives these the status codes of an outage or of a lasting fault, so only their words tell. */
const DROPPED = /workflow update was aborted|unexpected workflow task failure|Workflow Task in failed state/;

/** A message that met too many others, or a workflow task that is being tried again. It is safe to send again. */
export function isPassing(error: unknown): boolean {
  const cause = error instanceof Error ? error.cause : undefined;
  if (!isGrpcServiceError(cause)) return false;
  return Number(cause.code) === GRPC_RESOURCE_EXHAUSTED || DROPPED.test(cause.details);
}

export function unavailable(cause: unknown): HttpError {
  if (cause instanceof HttpError) return cause;
  const message = 'The shop cannot answer right now. Send the same request again.';
  return Object.assign(new HttpError(503, 'service_unavailable', message, { retryAfterSeconds: 1 }), {
    cause,
  });
}
