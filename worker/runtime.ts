import { DefaultLogger, makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import type { Logger } from 'pino';
import { messageOf, UserError } from '../src/errors.ts';
import { HISTOGRAM_BUCKETS } from '../src/telemetry/metrics.ts';

/** Sends the SDK's warnings to our log, and leaves process signals to the CLI. Once for each process. */
export function installRuntime(log: Logger, metricsAddress?: string): Runtime {
  const prometheus = metricsAddress && {
    bindAddress: metricsAddress,
    countersTotalSuffix: true,
    useSecondsForDurations: true,
    histogramBucketOverrides: HISTOGRAM_BUCKETS,
  };
  try {
    return Runtime.install({
      shutdownSignals: [],
      logger: new DefaultLogger('WARN', ({ level, message, meta }) => {
        log[level === 'ERROR' ? 'error' : 'warn']({ ...meta, taskToken: undefined }, message);
      }),
      telemetryOptions: {
        logging: { filter: makeTelemetryFilterString({ core: 'WARN', other: 'ERROR' }), forward: {} },
        metrics: prometheus ? { prometheus, attachServiceName: false } : undefined,
      },
    });
  } catch (error) {
    if (!metricsAddress) throw error;
    throw new UserError(
      `Cannot serve metrics at ${metricsAddress}. EVERTILL_METRICS_ADDRESS must be a free port on an IP address of this machine, such as 127.0.0.1:9464. (${messageOf(error)})`,
    );
  }
}
