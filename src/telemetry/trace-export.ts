import { diag, DiagLogLevel } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import type { Logger } from 'pino';
import { beginTracing } from './spans.ts';

/** Sends spans over OTLP/HTTP, as the standard `OTEL_*` variables say. Returns a way to send the last of them. */
export function exportTraces(log: Logger): () => Promise<void> {
  const warn = (detail: string): void => log.warn({ detail }, 'tracing failed');
  diag.setLogger({ error: warn, warn, info: warn, debug: warn, verbose: warn }, DiagLogLevel.WARN);
  const provider = new NodeTracerProvider({
    resource: resourceFromAttributes({ 'service.name': 'evertill' }).merge(
      detectResources({ detectors: [envDetector] }),
    ),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  provider.register();
  beginTracing();
  return () => provider.shutdown().catch((err: unknown) => log.warn({ err }, 'tracing failed'));
}
