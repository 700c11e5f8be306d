import {
  type Context,
  context,
  type Span,
  type SpanOptions,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';

// Like OpenTelemetry's own, this state belongs to the process.
let tracing = false;

export function beginTracing(): void {
  tracing = true;
}

export function isTracing(): boolean {
  return tracing;
}

/** Without tracing, only does the work. Attributes hold ids and fixed words, never what a caller wrote. */
export function inSpan<Result>(
  name: string,
  { parent, ...options }: SpanOptions & { parent?: Context },
  work: (span?: Span) => Promise<Result>,
): Promise<Result> {
  if (!tracing) return work();
  return trace
    .getTracer('evertill')
    .startActiveSpan(name, options, parent ?? context.active(), async (span) => {
      try {
        return await work(span);
      } catch (error) {
        // An error's message can quote personal data, so only its class is kept.
        markFailed(span, error instanceof Error ? error.constructor.name : 'unknown');
        throw error;
      } finally {
        span.end();
      }
    });
}

export function markFailed(span: Span, type: string): void {
  span.setStatus({ code: SpanStatusCode.ERROR }).setAttribute('error.type', type);
}
