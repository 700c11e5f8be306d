import { type Context, context, propagation, ROOT_CONTEXT } from '@opentelemetry/api';

// Only this header is carried. `tracestate` and `baggage` are free text from the caller.

export function currentTraceparent(): string | undefined {
  const carrier: { traceparent?: string } = {};
  propagation.inject(context.active(), carrier);
  return carrier.traceparent;
}

/** One that is absent or malformed begins a new trace. */
export function contextOf(traceparent: string | undefined): Context {
  return propagation.extract(ROOT_CONTEXT, { traceparent });
}
