import type { RouterContext } from '@koa/router';
import { SpanKind } from '@opentelemetry/api';
import type { Middleware } from 'koa';
import { recordDuration } from '../src/telemetry/metrics.ts';
import { inSpan, markFailed } from '../src/telemetry/spans.ts';
import { contextOf } from '../src/telemetry/traceparent.ts';
import type { RequestState } from './request-log.ts';

/** Traces and times each request. As in the log, the route stands for the path, which can be a secret link. */
export function observingRequests(): Middleware<RequestState> {
  return (ctx, next) => {
    const options = { kind: SpanKind.SERVER, parent: contextOf(ctx.get('traceparent')) };
    return inSpan(ctx.method, options, async (span) => {
      const startedAt = performance.now();
      ctx.state.traceId = span?.spanContext().traceId;
      await next();

      const { caller, checkoutId, error } = ctx.state;
      const { method, status, routerPath: route = '(none)' } = ctx as unknown as RouterContext;
      recordDuration('evertill_http_request_seconds', startedAt, { method, route, status: String(status) });
      span?.updateName(`${method} ${route}`).setAttributes({
        'http.request.method': method,
        'http.route': route,
        'http.response.status_code': status,
        'evertill.caller': caller,
        'evertill.checkout_id': checkoutId,
        'evertill.error_code': error?.code,
      });
      if (span && status >= 500) markFailed(span, error?.code ?? String(status));
    });
  };
}
