import { afterAll, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { type ModelStandIn, startModel } from '../support/model-stand-in.ts';
import { eventually } from '../support/processes.ts';
import { DevShop, type Json } from '../support/shop.ts';

const SEARCH = { calls: [{ name: 'search_catalog', arguments: { query: 'striped shirt' } }] };
const ANSWER = { json: { summary: 'The striped one.', productIds: ['tee-striped'] } };

let model: ModelStandIn;
let shop: DevShop;

beforeAll(async () => {
  model = await startModel();
  shop = await DevShop.start({ agents: { models: [{ ...model.settings, tasks: ['research'] }] } });
});
afterAll(async () => {
  await shop.close();
  model.close();
});
beforeEach(() => model.reset());

async function start(fields: object = {}) {
  const { status, body } = await shop.admin.post<Json>('/runs', { objective: 'zzz', ...fields });
  expect(status).toBe(201);
  return body.id as string;
}

function becomes(id: string, status: string): Promise<Json> {
  return eventually(async () => {
    const { body } = await shop.admin.get<Json>(`/runs/${id}`);
    if (body.status !== status) throw new Error(JSON.stringify(body));
    return body;
  });
}

test('a run goes through its phases, and its trace is metered, redacted and audited', async () => {
  model.reset(SEARCH, ANSWER);
  const run = await becomes(await start({ objective: 'zzz for buyer@example.com' }), 'done');

  expect(run).toMatchObject({ path: 'model', result: ANSWER.json, objective: 'zzz for [redacted]' });
  expect(run.steps.map(({ phase }: Json) => phase).join(' ')).toBe('perceive plan act observe plan reflect');
  expect(run.usage).toEqual({ input_tokens: 200, output_tokens: 40, cost_usd: 0.0028 });
  expect(JSON.stringify(run)).not.toMatch(/raw_output|example\.com/);
  const call = { caller: run.id, tool: 'search_catalog', input: { query: 'striped shirt' } };
  // Another worker may still hold it in a batch.
  await eventually(async () => {
    expect((await shop.admin.get<Json>('/tool-calls')).body.data).toContainEqual(
      expect.objectContaining(call),
    );
    return true;
  });
});

test('a later run recalls an earlier answer', async () => {
  const answer = { json: { summary: 'No walrus is sold.', productIds: [] } };
  model.reset(answer, answer);
  await becomes(await start({ objective: 'walrus' }), 'done');
  await becomes(await start({ objective: 'walrus again' }), 'done');
  expect(model.requests.map(({ body }) => body.messages[1].content.includes('No walrus'))).toEqual([
    false,
    true,
  ]);
});

test('an invented product is rejected, and the second time the policy answers, counted as a fallback', async () => {
  model.answer = () => ({ json: { summary: 'This.', productIds: ['invented'] } });
  const run = await becomes(await start({ objective: 'striped' }), 'done');

  expect(run).toMatchObject({ path: 'fallback', result: { productIds: ['tee-striped'] } });
  expect(model.requests[1]?.body.messages.at(-1).content).toMatch(/no search returned/);
  expect((await shop.admin.get<Json>('/run-totals')).body.data).toContainEqual(
    expect.objectContaining({ agent: 'research', outcome: 'fallback', runs: 1, tokens: 240 }),
  );
});

test('a 429 is retried, and a bad tool call is explained to the model', async () => {
  const calls = [
    { name: 'drop_tables', arguments: {} },
    { name: 'search_catalog', arguments: '{"query' },
  ];
  model.reset({ status: 429 }, { calls }, SEARCH, ANSWER);
  expect(await becomes(await start(), 'done')).toMatchObject({ path: 'model' });
  expect(model.requests[2]?.body.messages.slice(-2).map(({ content }: Json) => content)).toEqual([
    '<data>{"error":"There is no such tool."}</data>',
    '<data>{"error":"The arguments are not JSON."}</data>',
  ]);
});

describe('an overrun escalates, and an operator resumes the run', () => {
  test.each([
    ['1 steps', { steps: 1 }, [SEARCH, ANSWER]],
    ['0.001 USD', { cost: 0.001 }, [SEARCH, ANSWER]],
    ['1 seconds', { seconds: 1 }, []],
  ])('%s', async (spent, budget, script) => {
    model.reset(...script);
    model.answer = () => ({ hang: 'midway' });
    const id = await start({ objective: 'striped', budget });
    expect((await becomes(id, 'escalated')).reason).toBe(`The budget of ${spent} is spent`);

    model.answer = () => ANSWER;
    expect((await shop.admin.post(`/runs/${id}/resume`, {})).status).toBe(202);
    expect(await becomes(id, 'done')).toMatchObject({ path: 'model', result: ANSWER.json });
    expect((await shop.admin.post(`/runs/${id}/resume`, {})).status).toBe(409);
  });
});

test('a run is canceled while its model hangs', async () => {
  model.answer = () => ({ hang: 'before_headers' });
  const id = await start();
  await eventually(() => model.requests.length === 1);
  await shop.admin.post(`/runs/${id}/cancel`, {});
  expect((await becomes(id, 'canceled')).result).toBeUndefined();
});

test('the command starts a run, reports its escalation and ends it', async () => {
  model.reset(SEARCH);
  const started = await shop.run('runs', 'start', 'zzz', '--steps', '1');
  expect(started).toMatchObject({ code: 1, stdout: expect.stringContaining('research  escalated') });
  const [id = ''] = started.stdout.split(' ');
  expect((await shop.run('runs', 'cancel', id)).stdout).toContain('research  canceled');
  expect((await shop.run('runs', 'start', 'zzz', '--steps', 'many')).stderr).toContain('$.budget.steps');
});

test('a run killed midway resumes without repeating a finished model call', async () => {
  model.reset(SEARCH, { hang: 'before_headers' }, ANSWER);
  const id = await start();
  await eventually(() => model.requests.length === 2);
  await shop.restart();

  expect(await becomes(id, 'done')).toMatchObject({ path: 'model', result: ANSWER.json });
  expect(model.requests.map(({ body }) => body.messages.length)).toEqual([2, 4, 4]);
});
