import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { pino } from 'pino';
import type { Database } from '../../src/db/database.ts';
import { listExchanges } from '../../src/traffic/exchange-store.ts';
import { MAX_BODY_LENGTH, redactMessage } from '../../src/traffic/exchange.ts';
import { MAX_WAITING, type RawExchange, Recorder } from '../../src/traffic/recorder.ts';
import { openTestDatabase } from '../support/databases.ts';

const log = pino({ level: 'silent' });
let folder: string, database: Database;
let clock = Date.now();

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'evertill-'));
  database = await openTestDatabase(folder);
});
afterAll(async () => {
  await database.close();
  await rm(folder, { recursive: true });
});

function exchange(path: string): RawExchange {
  const message = { headers: {}, body: '{}' };
  const call = { caller: 'agt_1', method: 'POST', path, status: 200, latencyMs: 1 };
  return { ...call, at: clock++, request: message, response: message };
}

const keptPaths = async () =>
  (await listExchanges(database.read, { after: '', limit: 10 * MAX_WAITING })).map(({ path }) => path);
const keptOf = (body: unknown) => redactMessage({ headers: {}, body }).body;

test('only the newest exchanges are kept', async () => {
  const recorder = new Recorder(database, 'secret', 3, log);
  for (const path of 'abcde') recorder.exchanged(exchange(path));
  await recorder.flush();
  expect(await keptPaths()).toEqual(['e', 'd', 'c']);
});

test('what waits for the database is bounded', async () => {
  const recorder = new Recorder(database, 'secret', 10 * MAX_WAITING, log);
  for (let count = 0; count < 2 * MAX_WAITING; count++) recorder.exchanged(exchange('flood'));
  await recorder.flush();
  expect((await keptPaths()).filter((path) => path === 'flood')).toHaveLength(MAX_WAITING);
});

test('a write that fails loses its batch and nothing else', async () => {
  const flaky = { ...database, transaction: () => Promise.reject(new Error('The disk is full')) } as Database;
  const recorder = new Recorder(flaky, 'secret', 1000, log);
  recorder.exchanged(exchange('lost'));
  await recorder.flush();
  flaky.transaction = (work) => database.transaction(work);
  recorder.exchanged(exchange('kept'));
  await recorder.flush();
  expect(await keptPaths()).toContain('kept');
  expect(await keptPaths()).not.toContain('lost');
});

test('a body that is too long, too deep or not JSON is not kept', () => {
  expect(keptOf(Array(MAX_BODY_LENGTH).fill(1))).toMatch(/^Not kept: it is over/);
  expect(JSON.stringify(keptOf(`${'['.repeat(500)}1${']'.repeat(500)}`)).length).toBeLessThan(50);
  expect(keptOf('name=Ada Byron')).toBe('Not kept: it is not JSON');
});

test.each([
  { buyer: { first_name: 'Ada' } },
  { fulfillment_details: { name: 'Ada Byron', address: { city: 'Ada' } } },
  { fulfillment: { methods: [{ destinations: [{ street_address: '1 Ada Road' }] }] } },
  { payment: { instruments: [{ billing_address: { name: 'Ada' }, credential: { token: 'Ada' } }] } },
  { content: [{ text: '<data>{"buyer":{"name":"Ada"}}</data>' }] },
  { message: { parts: [{ kind: 'text', text: 'Send it to Ada Byron' }] } },
  { query: 'a present for Ada' },
  { order_notes: 'Ring for Ada' },
  { continue_url: 'https://shop.example/checkout/Ada' },
  { remark: 'Write to Ada@example.com' },
])('nothing of the buyer is kept from %j', (body) => {
  expect(JSON.stringify(keptOf(JSON.stringify(body)))).not.toContain('Ada');
});

test('of the headers, only known ones are kept, and keys are hidden', () => {
  const headers = {
    authorization: 'Bearer key',
    cookie: 'a=b',
    'x-forwarded-for': '192.0.2.1',
    accept: '*/*',
  };
  expect(redactMessage({ headers, body: '' }).headers).toEqual({
    authorization: '[redacted]',
    accept: '*/*',
  });
});
