import { destination, type Logger, pino } from 'pino';

/** JSON lines, to a file or to standard output. */
export function createLogger(file?: string): Logger {
  return pino(
    { level: process.env.EVERTILL_LOG_LEVEL ?? 'info', serializers: { err: describe, error: describe } },
    destination({ dest: file ?? 1, mode: 0o600, sync: true }).on('error', () => {
      // A full disk must not take the process down with the log.
    }),
  );
}

/** Only these fields: a database error also carries its query's parameters, which hold personal data. */
function describe(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  return { type: error.name, message: error.message, stack: error.stack, cause: describe(error.cause) };
}
