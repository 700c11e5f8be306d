import { afterAll, describe, expect, test } from '@jest/globals';
import { z } from 'zod';
import { evaluate } from '../../src/agents/eval/evaluate.ts';
import { SUITES } from '../../src/agents/eval/suites.ts';
import { ModelRouter } from '../../src/agents/models/router.ts';
import { agentsSchema } from '../../src/agents/settings.ts';
import { defineTool, ToolRefusal } from '../../src/agents/tools/tool.ts';
import { Toolbox } from '../../src/agents/tools/toolbox.ts';
import { redact } from '../../src/agents/traces/redact.ts';
import { promotionsSchema } from '../../src/promotions/settings.ts';
import { signalsOf } from '../../src/promotions/signals.ts';
import { startModel } from '../support/model-stand-in.ts';
import { evertill } from '../support/processes.ts';

const [first, second] = [await startModel(), await startModel()];
afterAll(() => [first, second].forEach((model) => model.close()));

const routerOf = (...models: object[]) =>
  new ModelRouter(agentsSchema.parse({ models }).models, { KEY: 'test-key' });
const hello = { task: 'chat', messages: [{ role: 'user' as const, text: 'Hello' }] };

describe('the router', () => {
  test('prefers the model of the task, falls back, and rests one that keeps failing', async () => {
    first.reset({ status: 429 }, { hang: 'midway' }, { body: '{}' });
    second.reset();
    const router = routerOf(second.settings, {
      ...first.settings,
      name: 'own',
      tasks: ['chat'],
      timeout: '2s',
      keyVariable: 'KEY',
    });
    const replies = [];
    for (let call = 0; call < 4; call++) replies.push(await router.chat(hello));

    expect(replies.flatMap(({ failures }) => failures)).toEqual([
      'own answered 429',
      'own did not answer within 2000 ms',
      'own sent an answer that could not be read',
      'own keeps failing',
    ]);
    expect(replies[3]).toMatchObject({ model: 'stand-in', usage: { costMicros: 1400 } });
    expect([first, second].map(({ requests }) => requests[0].headers.authorization)).toEqual([
      'Bearer test-key',
      'Bearer none',
    ]);
  });

  test('streams text and gathers tool calls', async () => {
    first.reset({
      text: 'Looking that up now.',
      calls: [{ name: 'find', arguments: { query: 'red mugs' } }],
    });
    const pieces = [];
    const reply = await routerOf(first.settings).chat({ ...hello, onText: (text) => pieces.push(text) });
    expect(pieces).toEqual(['Looking ', 'that up ', 'now.']);
    expect(reply).toMatchObject({
      toolCalls: [{ name: 'find', arguments: '{"query":"red mugs"}' }],
      usage: { inputTokens: 100 },
    });
  });

  test('embeds only with a model that names the task, and names a missing key', async () => {
    expect(await routerOf(first.settings).embed(['ab'])).toMatchObject({ kind: 'failed' });
    const { vectors } = await routerOf({ ...first.settings, tasks: ['embedding'] }).embed(['ab', 'bb']);
    expect(vectors.map((vector) => [...vector.slice(0, 2)].join())).toEqual(['1,1', '0,2']);
    expect(() => routerOf({ ...first.settings, keyVariable: 'OTHER' })).toThrow('OTHER is not set');
  });
});

describe('the toolbox', () => {
  function rig(effect: 'read' | 'write', work: () => unknown) {
    const seen = { runs: 0, audited: 0 };
    const toolbox = new Toolbox({ audit: () => void seen.audited++ });
    const shape = z.object({ id: z.string() });
    const run = async () => (seen.runs++, work());
    const tool = defineTool({
      name: 't',
      description: '',
      scope: 'a',
      effect,
      input: shape,
      output: shape,
      run,
    });
    const services = { log: { error() {} } };
    return {
      seen,
      call: (input = { id: '1' }, scopes = ['a']) =>
        toolbox.call(tool, input, { services, caller: '', scopes }),
    };
  }
  const throwing = (error: Error) => () => Promise.reject(error);

  test('holds both sides to the contract and the scope', async () => {
    const { seen, call } = rig('read', () => ({ id: '1', cost: 5 }));
    expect([(await call({ id: 1 })).kind, (await call(undefined, ['b'])).kind]).toEqual([
      'refused',
      'refused',
    ]);
    expect((await call()).output).toEqual({ id: '1' });
    expect(seen).toEqual({ runs: 1, audited: 3 });
  });

  test.each([
    ['read', new Error('secret'), 9, 't keeps failing, and is resting.'],
    ['write', new Error('secret'), 3, 't keeps failing, and is resting.'],
    ['read', new ToolRefusal('No.'), 4, 'No.'],
  ])('four calls of a %s that throws %s run it %i times', async (effect, error, runs, text) => {
    const { seen, call } = rig(effect, throwing(error));
    for (let before = 0; before < 3; before++) expect((await call()).text).not.toContain('secret');
    expect([(await call()).text, seen.runs]).toEqual([text, runs]);
  });
});

test('redaction hides personal data and tokens, and keeps ids and amounts', () => {
  const note =
    'Mail buyer@example.com, card 4242 4242 4242 4242, vt_0123456789abcdef, https://shop.example/o/link_1';
  const kept = { id: 'cs_12345678901234567890123456789012', price: 1999, inputTokens: 7 };
  expect(redact({ ...kept, note, to: [{ firstName: 'Test' }] })).toEqual({
    ...kept,
    note: 'Mail [redacted], card [redacted], [redacted], [redacted]',
    to: [{ firstName: '[redacted]' }],
  });
});

test.each([
  ['2030-11-09', 'off'],
  ['2030-11-10', 'before'],
  ['2030-11-24', 'peak'],
  ['2030-12-01', 'after'],
  ['2031-01-11', 'after'],
  ['2031-01-12', 'off'],
])('on %s the season is %s', (day, season) => {
  const market = {
    price: 1,
    cheapestRival: undefined,
    sales: { thisWeek: 0, lastWeek: 0 },
    now: Date.parse(day),
  };
  expect(signalsOf(promotionsSchema.parse({}), { stock: 1 }, market).season).toBe(season);
});

describe('eval', () => {
  const { budget } = agentsSchema.parse({});

  test.each(Object.keys(SUITES))('the policy passes %s', async (name) => {
    expect((await evaluate(SUITES[name], routerOf(), budget)).failures).toEqual([]);
  });

  test('a wrong answer and a fallback both fail', async () => {
    first.reset({ text: 'no' }, { text: 'no' });
    first.answer = () => ({ json: { percent: 0, reason: 'Never.' } });
    expect(await evaluate(SUITES.promotion, routerOf(first.settings), budget)).toMatchObject({
      cases: 13,
      passed: 7,
      fallbacks: 1,
    });
  });

  test('the command needs no shop', async () => {
    expect((await evertill(['eval', 'post-purchase'])).stdout).toBe(
      'post-purchase, by policy: 48 of 48 cases pass.\n',
    );
  });
});
