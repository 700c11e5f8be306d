import type { Middleware } from 'koa';
import { LRUCache } from 'lru-cache';
import { redactText } from '../src/agents/traces/redact.ts';
import { bytesRead } from '../src/http/body.ts';
import type { Recorder } from '../src/traffic/recorder.ts';
import { checkoutIdIn, type RequestState } from './request-log.ts';
import { DEV_HOST_PATH } from './widget/dev-host.ts';

const PROTOCOL_PATH = /^\/(checkout_sessions|carts|ucp|mcp\/acp)(\/|$)/;
const PROGRESS_CALL = /"name":\s*"get_checkout_progress"/;

/** Which calls of the shopping tools are kept, by path. A real buyer's searches and preferences are not. */
const KEPT_TOOL_CALLS = new Map([
  ['/mcp', /"name":\s*"(start_checkout|get_checkout_progress)"/],
  [`${DEV_HOST_PATH}/mcp`, /"tools\/call"/],
]);

/** Hands the recorder each ACP and UCP call by a caller that was let in, and the widget's calls about a checkout. */
export function recordingTraffic(recorder: Recorder): Middleware<RequestState> {
  const lastProgress = new LRUCache<string, string>({ max: 1000 });

  /** The widget polls, and the same answer over and over would push everything else out. */
  function isRepeat(checkoutId: string, answer: string): boolean {
    const progress = answer.replace(/"id":\d+/, '');
    if (lastProgress.get(checkoutId) === progress) return true;
    lastProgress.set(checkoutId, progress);
    return false;
  }

  return async (ctx, next) => {
    const [at, startedAt] = [Date.now(), performance.now()];
    await next();
    const { method, path, status, state } = ctx;
    const keptCalls = KEPT_TOOL_CALLS.get(path);
    if (!state.caller || !(keptCalls ?? PROTOCOL_PATH.test(path))) return;
    const sent = (await bytesRead(ctx))?.toString() ?? '';
    if (keptCalls && !keptCalls.test(sent)) return;
    const toolAnswer = keptCalls && typeof ctx.body === 'string' ? ctx.body : '';
    // A call that failed has no checkout in hand, but usually names one.
    const checkoutId = state.checkoutId ?? checkoutIdIn(path + sent + toolAnswer);
    if (keptCalls && checkoutId && PROGRESS_CALL.test(sent) && isRepeat(checkoutId, toolAnswer)) return;
    recorder.exchanged({
      at,
      checkoutId,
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
