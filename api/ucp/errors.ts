import type { Context } from 'koa';
import { HttpError } from '../../src/http/http-error.ts';
import { errorMessage } from './messages.ts';
import type { Version } from './versions.ts';

/** A request that was understood and cannot be met. From April it is a result; before, an HTTP error. */
export class BusinessFailure extends HttpError {
  constructor(
    status: number,
    code: string,
    message: string,
    param?: string,
    /** The HTTP status of that result over REST. */
    readonly resultStatus = 200,
  ) {
    super(status, code, message, { param });
  }
}

/** A stranger's checkout or order is a 404 in every version. */
export function notFound(what: string, resultStatus = 404): BusinessFailure {
  return new BusinessFailure(404, 'not_found', `There is no such ${what}.`, undefined, resultStatus);
}

export function keyConflict(): HttpError {
  return new HttpError(409, 'idempotency_conflict', 'This idempotency key was used for a different request.');
}

/** Errors take the endpoint's version until the agent's own is known. */
export function answerIn(ctx: Pick<Context, 'state'>, version: Version): void {
  ctx.state.ucpVersion = version;
}

export function answeringVersion(ctx: Pick<Context, 'state'>): Version {
  return ctx.state.ucpVersion as Version;
}

export function errorBodyOf({ status, code, message, details }: HttpError, version: Version): object {
  const path = details.param?.startsWith('$') ? details.param : undefined;
  if (version.errorEnvelope) return { code, content: message, path, retry_after: details.retryAfterSeconds };
  const isRecoverable = (status === 400 && path !== undefined) || status === 429 || status >= 500;
  return {
    status: isRecoverable ? 'incomplete' : 'requires_escalation',
    messages: [errorMessage(code, message, path, isRecoverable ? 'recoverable' : 'requires_buyer_input')],
  };
}
