import type { MetricHistogram, MetricMeter, MetricTags } from '@temporalio/common';

const DURATIONS = {
  evertill_http_request_seconds: 'Time to answer a request',
  evertill_psp_call_seconds: 'Time that a call to the PSP took',
  evertill_model_call_seconds: 'Time that a call to a model took',
};
const BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];

export const HISTOGRAM_BUCKETS = Object.fromEntries(Object.keys(DURATIONS).map((name) => [name, BUCKETS]));

const histograms = new Map<string, MetricHistogram>();

export function beginMeasuring(meter: MetricMeter): void {
  for (const [name, help] of Object.entries(DURATIONS))
    histograms.set(name, meter.createHistogram(name, 'float', undefined, help));
}

export function isMeasuring(): boolean {
  return histograms.size > 0;
}

/** `startedAt` is from `performance.now()`. Each label must have few values. */
export function recordDuration(name: keyof typeof DURATIONS, startedAt: number, labels: MetricTags): void {
  histograms.get(name)?.record((performance.now() - startedAt) / 1000, labels);
}
