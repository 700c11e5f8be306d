import type { Middleware } from 'koa';
import { redactText } from '../src/agents/traces/redact.ts';
import { bytesRead } from '../src/http/body.ts';
import type { Recorder } from '../src/traffic/recorder.ts';
import { checkoutIdIn, type RequestState } from './request-log.ts';

const PROTOCOL_PATH = /^\/(checkout_sessions|carts|ucp|mcp\/acp)(\/|$)/;

/** Hands the recorder each ACP and UCP call by a caller that was let in, and each shopping tool's that names a checkout. */
export function recordingTraffic(recorder: Recorder): Middleware<RequestState> {
  return async (ctx, next) => {
    const [at, startedAt] = [Date.now(), performance.now()];
    await next();
    const { method, path, status, state } = ctx;
    if (!state.caller || !(PROTOCOL_PATH.test(path) || (path === '/mcp' && state.checkoutId))) return;
    const sent = (await bytesRead(ctx))?.toString();
    recorder.exchanged({
      at,
      // A call that failed has no checkout in hand, but usually names one.
      checkoutId: state.checkoutId ?? checkoutIdIn(path) ?? checkoutIdIn(sent ?? ''),
      caller: state.caller,
      method,
      path: redactText(path),
      status,
      latencyMs: Math.round(performance.now() - startedAt),
      request: { headers: ctx.headers, body: sent },
      response: { headers: ctx.response.headers, body: ctx.body },
    });
  };
}
