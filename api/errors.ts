import type { Context, Middleware } from 'koa';
import { TypeORMError } from 'typeorm';
import { discardRest } from '../src/http/body.ts';
import { HttpError } from '../src/http/http-error.ts';
import { OutcomeUnknown } from '../src/payments/provider.ts';
import { SystemFailure } from '../src/systems/own-systems.ts';
import { unavailable } from './temporal-errors.ts';

export type ErrorBody = (error: HttpError, ctx: Context) => unknown;

/** Answers whatever the routes below throw, in one protocol's shape. */
export function writingErrors(bodyOf: ErrorBody): Middleware {
  return async (ctx, next) => {
    try {
      await next();
    } catch (thrown) {
      const error = asHttpError(thrown);
      ctx.state.error = error;
      setErrorStatus(ctx, error);
      ctx.body = bodyOf(error, ctx);
    }
  };
}

export function setErrorStatus(ctx: Context, { status, details }: HttpError): void {
  ctx.status = status;
  if (details.retryAfterSeconds) ctx.set('Retry-After', String(details.retryAfterSeconds));
  if (status === 401) ctx.set('WWW-Authenticate', 'Bearer');
  if (status === 413) discardRest(ctx);
}

export function asHttpError(thrown: unknown): HttpError {
  if (thrown instanceof HttpError) return thrown;
  if (thrown instanceof TypeORMError || thrown instanceof OutcomeUnknown || thrown instanceof SystemFailure)
    return unavailable(thrown);
  return Object.assign(new HttpError(500, 'internal_error', 'The shop failed unexpectedly.'), {
    cause: thrown,
  });
}

/** The error shape of ACP, which the admin API shares. */
export function flatError({ status, code, message, details }: HttpError): object {
  const serverFault = status === 503 ? 'service_unavailable' : 'processing_error';
  return { type: status < 500 ? 'invalid_request' : serverFault, code, message, param: details.param };
}
