import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Client, Connection } from '@temporalio/client';
import { parse } from 'yaml';
import { SAMPLE_ADDRESS, SAMPLE_BUYER } from '../../src/client/acp-buyer.ts';
import { steadyPort } from '../../src/dev/steady-port.ts';
import { TASK_QUEUE } from '../../src/temporal/names.ts';
import { type ModelStandIn, startModel } from '../support/model-stand-in.ts';
import { eventually, evertill, ROOT } from '../support/processes.ts';
import { startReceiver } from '../support/receiver.ts';
import { DevShop, type Json, ONE_PROCESS } from '../support/shop.ts';

type Receiver = Awaited<ReturnType<typeof startReceiver>>;

let shop: DevShop;
let model: ModelStandIn;
let webhooks: Receiver;
/** OTLP/HTTP in JSON is a POST that is answered with an empty object. */
let collector: Receiver;
let metricsAddress: string;

beforeAll(async () => {
  [model, webhooks, collector] = await Promise.all([startModel(), startReceiver(), startReceiver()]);
  collector.reply = () => ({});
  metricsAddress = `127.0.0.1:${await steadyPort()}`;
  shop = await DevShop.start(
    {
      agents: { models: [{ ...model.settings, tasks: ['research'] }] },
      webhooks: { url: webhooks.url, firstRetryAfter: '100ms' },
    },
    {
      ...ONE_PROCESS,
      EVERTILL_METRICS_ADDRESS: metricsAddress,
      OTEL_EXPORTER_OTLP_ENDPOINT: new URL(collector.url).origin,
      OTEL_EXPORTER_OTLP_HEADERS: 'x-collector-key=secret',
    },
  );
});
afterAll(async () => {
  await shop.close();
  for (const server of [model, webhooks, collector]) server.close();
});

const spans = (): Json[] =>
  collector.requests.flatMap(({ body }) =>
    body.resourceSpans.flatMap((resource: Json) => resource.scopeSpans.flatMap((scope: Json) => scope.spans)),
  );

function newTrace() {
  const id = randomBytes(16).toString('hex');
  return { id, headers: { traceparent: `00-${id}-00f067aa0ba902b7-01` } };
}

/** Waits until the collector has these spans in one trace, each the parent of the next. */
function expectChain(traceId: string, ...names: string[]) {
  return eventually(() => {
    const own = spans().filter((span) => span.traceId === traceId);
    const chainTo = (span: Json): string[] =>
      span ? [...chainTo(own.find(({ spanId }) => spanId === span.parentSpanId)), span.name] : [];
    expect(own.map(chainTo)).toContainEqual(names);
    return true;
  });
}

const scrape = async () => (await fetch(`http://${metricsAddress}/metrics`)).text();

/** The sum of a metric's series that have this label. NaN when there is none. */
async function metric(name: string, label = '') {
  const lines = (await scrape()).split('\n');
  const series = lines.filter((line) => line.split(/[{ ]/)[0] === name && line.includes(label));
  return series.length > 0 ? series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0) : NaN;
}

test("a purchase is one trace, from the caller's own through the workflow to the PSP", async () => {
  const session = await shop.open(await shop.addProduct());
  const trace = newTrace();
  const body = {
    buyer: SAMPLE_BUYER,
    payment_data: { token: await shop.buyer.tokenize(session), provider: 'stripe' },
  };
  await shop.buyer.shop.send('POST', `/checkout_sessions/${session.id}/complete`, body, trace.headers);

  const call = ['POST /checkout_sessions/:id/complete', 'workflow update complete'];
  await expectChain(trace.id, ...call, 'activity authorizePayment', 'psp authorize');
  await expectChain(trace.id, ...call, 'activity captureAndNotify', 'psp capture');
  expect(collector.requests[0]).toMatchObject({
    path: '/v1/traces',
    headers: { 'x-collector-key': 'secret' },
  });
  expect(await readFile(join(shop.data, 'evertill.log'), 'utf8')).toContain(trace.id);
  expect(await metric('evertill_psp_call_seconds_count', 'outcome="approved"')).toBe(1);
  expect(await metric('evertill_http_request_seconds_bucket', 'le="0.025"')).not.toBeNaN();
});

test("an agent's run is one trace, from the request to the model", async () => {
  model.reset({ json: { summary: 'Nothing.', productIds: [] } });
  const trace = newTrace();
  await shop.admin.send('POST', '/runs', { objective: `A gift for ${SAMPLE_BUYER.email}` }, trace.headers);
  await expectChain(
    trace.id,
    'POST /admin/runs',
    'workflow start agentRun',
    'activity askModel',
    'chat stand-in',
  );
  expect(await metric('evertill_model_call_seconds_count', 'model="stand-in"')).toBe(1);
});

test('an unknown payment and a refused webhook show in the metrics until they are over', async () => {
  const session = await shop.open(await shop.addProduct());
  const token = await shop.buyer.tokenize(session);
  webhooks.answer = () => 500;
  await shop.setFaults({ error_rate: 1 });
  const paying = shop.buyer.complete(session.id, token);
  await eventually(async () => (await metric('evertill_unknown_payment_age_seconds')) > 0);
  expect(await metric('evertill_unknown_payments')).toBe(1);

  await shop.setFaults();
  await paying;
  await eventually(async () => (await metric('evertill_pending_notice_age_seconds')) > 0);
  await eventually(async () => (await metric('evertill_unknown_payments')) === 0);
  webhooks.answer = () => 200;
  await eventually(async () => (await metric('evertill_pending_notices')) === 0, 90_000);

  const failed = spans().find(({ name, status }) => name === 'psp authorize' && status.code === 2);
  expect(failed.attributes).toContainEqual({ key: 'error.type', value: { stringValue: 'OutcomeUnknown' } });
});

test('every metric that an alert rule or the manual names is served', async () => {
  const connection = await Connection.connect({ address: shop.info.temporalAddress });
  // No worker has this workflow, so its task fails.
  const options = { taskQueue: TASK_QUEUE, workflowId: 'failing' };
  const failing = await new Client({ connection }).workflow.start('removedByADeploy', options);
  await eventually(() => metric('temporal_workflow_task_execution_failed_total', 'workflow_type='));
  await failing.terminate();
  await connection.close();

  const { groups } = parse(await readFile(join(ROOT, 'examples/monitoring/alerts.yaml'), 'utf8'));
  const rules = groups[0].rules.map(({ expr }: Json) => expr).join(' ');
  const manual = await readFile(join(ROOT, 'docs/observability.md'), 'utf8');
  const names = new Set(`${rules} ${manual}`.match(/\b(evertill|temporal|process)_[a-z_]+/g));
  const served = await scrape();
  expect(names.size).toBeGreaterThan(10);
  expect([...names].filter((name) => !new RegExp(`^${name}(_count)?[{ ]`, 'm').test(served))).toEqual([]);
});

test('a metrics address that is taken, and an endpoint that is no URL, are refused by name', async () => {
  const start = (env: Record<string, string>) =>
    evertill(['dev', '--port', '0', '--data', join(shop.folder, 'second')], env);
  expect(await start({ EVERTILL_METRICS_ADDRESS: metricsAddress })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Cannot serve metrics at ${metricsAddress}`),
  });
  expect((await start({ OTEL_EXPORTER_OTLP_ENDPOINT: 'collector' })).stderr).toContain(
    'OTEL_EXPORTER_OTLP_ENDPOINT: must look like',
  );
});

test('sales go on while the collector fails, and nothing sent names a buyer, a token or a link', async () => {
  collector.answer = () => 500;
  const order = await shop.buy(await shop.addProduct());
  const { body: session } = await shop.buyer.get(order.checkout_session_id);
  const link = String(session.order?.permalink_url);
  const trace = newTrace();
  await fetch(link, { headers: { ...trace.headers, tracestate: 'who=Sacramento' } });
  const metrics = await scrape();

  await shop.server.stop('SIGTERM');
  expect(shop.server.child.exitCode).toBe(0);
  const sent = collector.requests.map(({ raw }) => raw).join() + metrics;
  expect(sent).toContain(trace.id);
  const { name, line_one, city } = SAMPLE_ADDRESS;
  for (const text of [SAMPLE_BUYER.email, name, line_one, city, 'vt_', link.slice(-20), shop.info.agentKey])
    expect(sent).not.toContain(text);
});
