import type { Logger } from 'pino';
import { installRuntime } from '../../worker/runtime.ts';
import type { Environment } from '../config/environment.ts';
import type { Database } from '../db/database.ts';
import { watchGauges } from '../telemetry/gauges.ts';
import { beginMeasuring } from '../telemetry/metrics.ts';
import { stopWithin } from './shutdown.ts';

const LAST_SPANS_MS = 2000;

export interface Telemetry {
  watch(database: Database): void;
  close(): Promise<void>;
}

/** Once for each process, before anything that it should see is built. */
export async function startTelemetry(environment: Environment, log: Logger): Promise<Telemetry> {
  const { EVERTILL_METRICS_ADDRESS: metricsAddress } = environment;
  // Temporal's runtime serves its own metrics and ours together.
  const { metricMeter } = installRuntime(log, metricsAddress);
  if (metricsAddress) beginMeasuring(metricMeter);
  const collector = environment.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? environment.OTEL_EXPORTER_OTLP_ENDPOINT;
  const sendLastSpans =
    collector &&
    (await import('../telemetry/trace-export.ts')).exportTraces(log, environment.OTEL_TRACES_SAMPLER_ARG);

  const closing = new AbortController();
  return {
    watch(database) {
      if (metricsAddress) void watchGauges(metricMeter, database.read, closing.signal);
    },
    async close() {
      closing.abort();
      if (sendLastSpans) await stopWithin(LAST_SPANS_MS, sendLastSpans);
    },
  };
}
