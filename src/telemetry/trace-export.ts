import { context, diag, DiagLogLevel, propagation, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, TraceIdRatioBasedSampler, TracerProvider } from '@opentelemetry/sdk-trace';
import type { Logger } from 'pino';
import { beginTracing } from './spans.ts';

/**
 * Sends spans over OTLP/HTTP, to where the standard `OTEL_*` variables say. Without a `share`, a caller's sampling
 * decision holds. Returns a way to send the last of them.
 */
export function exportTraces(log: Logger, share?: number): () => Promise<void> {
  const warn = (detail: string): void => log.warn({ detail }, 'tracing failed');
  diag.setLogger({ error: warn, warn, info: warn, debug: warn, verbose: warn }, DiagLogLevel.WARN);
  const provider = new TracerProvider({
    resource: resourceFromAttributes({ 'service.name': 'evertill' }).merge(
      detectResources({ detectors: [envDetector] }),
    ),
    ...(share !== undefined && { sampler: new TraceIdRatioBasedSampler(share) }),
    spanProcessors: [
      new BatchSpanProcessor({ exporter: new OTLPTraceExporter(), scheduledDelayMillis: 1000 }),
    ],
  });
  context.setGlobalContextManager(new AsyncLocalStorageContextManager());
  propagation.setGlobalPropagator(new W3CTraceContextPropagator());
  trace.setGlobalTracerProvider(provider);
  beginTracing();
  return () => provider.shutdown().catch((err: unknown) => log.warn({ err }, 'tracing failed'));
}
