import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { ROOT } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';

// In a process of its own, since tracing is set up once for each.
const ANSWER_A_CALLER = `
  import { context, propagation, trace } from '@opentelemetry/api';
  import { exportTraces } from './dist/src/telemetry/trace-export.js';
  const [flags, share] = JSON.parse(process.argv[1]);
  const sendLast = exportTraces(console, share ?? undefined);
  const traceparent = '00-0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7-' + flags;
  trace.getTracer('test').startSpan('answer', {}, propagation.extract(context.active(), { traceparent })).end();
  await sendLast();`;

test.each([
  ['01', undefined, 1],
  ['00', undefined, 0],
  ['01', 0, 0],
  ['00', 1, 1],
])("a caller's flags %s, with a share of %s, export %i traces", async (flags, share, exported) => {
  const collector = await startReceiver();
  collector.reply = () => ({});
  const env = { ...process.env, OTEL_EXPORTER_OTLP_ENDPOINT: new URL(collector.url).origin };
  const args = ['--input-type=module', '--eval', ANSWER_A_CALLER, JSON.stringify([flags, share])];
  await promisify(execFile)(process.execPath, args, { cwd: ROOT, env }).finally(() => collector.close());
  expect(collector.requests).toHaveLength(exported);
});
