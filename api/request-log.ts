import type { RouterContext } from '@koa/router';
import type { Middleware } from 'koa';
import type { Logger } from 'pino';
import type { HttpError } from '../src/http/http-error.ts';
import { randomId } from '../src/secrets/tokens.ts';

export interface RequestState {
  caller?: string;
  checkoutId?: string;
  error?: HttpError;
  traceId?: string;
}

export function checkoutIdIn(text: string): string | undefined {
  return /cs_[0-9a-f]{32}/.exec(text)?.[0];
}

/** One line a request. It names the route and not the path, since a path can be a buyer's secret link. */
export function loggingRequests(log: Logger): Middleware<RequestState> {
  return async (ctx, next) => {
    const startedAt = performance.now();
    const given = ctx.get('Request-Id');
    const requestId = /^[ -~]{1,255}$/.test(given) ? given : randomId('req');
    ctx.set('Request-Id', requestId);
    await next();

    const { caller, checkoutId = checkoutIdIn(ctx.path), error, traceId } = ctx.state;
    const { method, status, routerPath: route } = ctx as unknown as RouterContext;
    const ms = Math.round(performance.now() - startedAt);
    const line = {
      requestId,
      traceId,
      method,
      route,
      status,
      ms,
      caller,
      checkoutId,
      code: error?.code,
      err: error?.cause,
    };
    log[status >= 500 ? 'error' : 'info'](line, 'request');
  };
}
