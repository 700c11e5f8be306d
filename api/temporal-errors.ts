import { isGrpcServiceError, WorkflowUpdateRPCTimeoutOrCancelledError } from '@temporalio/client';
import { HttpError } from '../src/http/http-error.ts';

const GRPC_RESOURCE_EXHAUSTED = 8;

export function isTimeout(error: unknown): boolean {
  return error instanceof WorkflowUpdateRPCTimeoutOrCancelledError;
}

/** An update that met too many others, or a workflow that was closing. It can be sent again at once. */
export function isOverloaded(error: unknown): boolean {
  const cause = error instanceof Error ? error.cause : undefined;
  if (!isGrpcServiceError(cause)) return false;
  return Number(cause.code) === GRPC_RESOURCE_EXHAUSTED || cause.details === 'workflow update was aborted';
}

/** The server dropped an update, which is safe to send again under its id. Its status code is that of an outage. */
export function wasAborted(error: unknown): boolean {
  const cause = error instanceof Error ? error.cause : undefined;
  return isGrpcServiceError(cause) && cause.details === 'workflow update was aborted';
}

export function unavailable(cause: unknown): HttpError {
  const message = 'The shop cannot answer right now. Send the same request again.';
  return Object.assign(new HttpError(503, 'service_unavailable', message, { retryAfterSeconds: 1 }), {
    cause,
  });
}
