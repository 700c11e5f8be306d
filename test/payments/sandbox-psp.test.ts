import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { OutcomeUnknown } from '../../src/payments/provider.ts';
import { cancel, capture, refund } from '../../src/sandbox-psp/transitions.ts';
import { randomId } from '../../src/secrets/tokens.ts';
import { attempt, eventually, freshProof, move, startReceiver, submitChallenge } from './helpers.ts';
import { CARDS, DELEGATE, delegation, KEY, PAY, sandboxClient, startSandbox } from './sandbox-harness.ts';

let sandbox, provider;
beforeAll(async () => {
  sandbox = await startSandbox();
  provider = sandbox.provider();
});
afterEach(() => sandbox.call('PUT', '/v1/faults', {}));
afterAll(() => sandbox.close());

async function newAttempt(card = CARDS.approved, checkoutId = randomId('cs'), client = sandbox) {
  return attempt(checkoutId, await client.tokenise(checkoutId, {}, card));
}

describe('delegate_payment', () => {
  const delegate = (body, headers = {}) => sandbox.call('POST', DELEGATE, body, headers);

  test.each([
    ['2025-09-29', 201, 409],
    ['2025-12-12', 201, 409],
    ['2026-01-16', 201, 409],
    ['2026-01-30', 201, 409],
    ['2026-04-17', 400, 422],
  ])(
    '%s takes empty risk signals, and answers %d without a key and %d to a conflict',
    async (version, keyless, conflict) => {
      const body = { ...delegation('cs_1'), risk_signals: [] };
      const headers = { 'api-version': version, 'idempotency-key': randomId('key') };
      const first = await delegate(body, headers);
      expect(first.status).toBe(201);
      const replay = await delegate(Object.fromEntries(Object.entries(body).reverse()), headers);
      expect(replay).toMatchObject({ status: 201, body: first.body });
      expect(replay.headers.get('idempotent-replayed')).toBe('true');
      expect(await delegate(delegation('cs_2'), headers)).toMatchObject({
        status: conflict,
        body: { code: 'idempotency_conflict' },
      });
      expect((await delegate(body, { 'api-version': version })).status).toBe(keyless);
    },
  );

  test.each([
    [{ number: '4242424242424241' }, 422, 'number'],
    [{ number: 4242 }, 400, 'number'],
    [{ exp_month: '13' }, 422, 'exp_month'],
    [{ exp_year: '2020' }, 422, 'exp_year'],
    [{ cvc: 'abc' }, 422, 'cvc'],
  ])('refuses a card with %j', async (card, status, field) => {
    expect(await delegate(delegation('cs_1', {}, card))).toMatchObject({
      status,
      body: { type: 'invalid_request', code: 'invalid_card', param: `$.payment_method.${field}` },
    });
  });

  test.each([
    [{ 'api-version': undefined }, 400, 'missing_api_version'],
    [{ 'api-version': '2025-10-01' }, 400, 'unsupported_api_version'],
    [{ authorization: 'Bearer wrong' }, 401, 'unauthorized'],
  ])('refuses the headers %j', async (headers, status, code) => {
    expect(await delegate(delegation('cs_1'), headers)).toMatchObject({ status, body: { code } });
  });

  test('no card number or CVC reaches the database, the log or an answer', async () => {
    const body = delegation('cs_1');
    const answers = [
      await delegate(body, { 'idempotency-key': 'kept' }),
      await delegate(JSON.stringify(body).slice(0, -1)),
    ];
    expect(answers.map(({ status }) => status)).toEqual([201, 400]);
    const files = await Promise.all(
      (await readdir(sandbox.folder)).map((name) => readFile(join(sandbox.folder, name), 'latin1')),
    );
    const everything = [...files, ...sandbox.logged, JSON.stringify(answers)].join();
    expect(files.join()).toContain(answers[0].body.id);
    for (const secret of [CARDS.approved, '"737"', 'cvc']) expect(everything.includes(secret)).toBe(false);
  });
});

describe('payments', () => {
  test('a token and an amount are enough', async () => {
    const { token, checkoutId } = await newAttempt('4242000000000000');
    const { status, body } = await sandbox.call('POST', PAY, { vault_token: token, amount: 700 });
    expect({ status, id: body.id.slice(0, 3) }).toEqual({ status: 200, id: 'pi_' });
    expect(await sandbox.intentsOf(checkoutId)).toMatchObject([
      { id: body.id, amount: 700, status: 'authorized' },
    ]);
  });

  test('automatic capture captures at once', async () => {
    const { token } = await newAttempt();
    const { body } = await sandbox.call('POST', PAY, { token, amount: 700, capture_method: 'automatic' });
    expect(body).toMatchObject({ status: 'captured', amount_captured: 700 });
  });

  test('a card that is not a test card is declined', async () => {
    expect(await provider.authorize(await newAttempt('5555555555554444'))).toMatchObject({
      decline: { code: 'card_declined' },
    });
  });

  test.each([
    [{ checkout_session_id: 'cs_other' }, 'token_invalid'],
    [{ merchant_id: 'other' }, 'token_invalid'],
    [{ expires_at: '2020-01-01T00:00:00Z' }, 'token_expired'],
  ])('an allowance with %j makes no payment', async (allowance, code) => {
    const checkoutId = randomId('cs');
    const token = await sandbox.tokenise(checkoutId, allowance);
    expect(await provider.authorize(attempt(checkoutId, token))).toMatchObject({ decline: { code } });
    expect(await sandbox.intentsOf(checkoutId)).toEqual([]);
  });

  test('twenty keys racing for a token make one payment, whose void does not free it', async () => {
    const request = await newAttempt();
    const authorize = () => provider.authorize({ ...request, key: randomId('key') });
    await Promise.all(Array.from({ length: 20 }, authorize));
    const intents = await sandbox.intentsOf(request.checkoutId);
    expect(intents).toMatchObject([{ status: 'authorized' }]);
    await provider.void(move(intents[0].id));
    expect(await authorize()).toMatchObject({ decline: { code: 'token_used' } });
  });

  test('a cryptogram passes once in a checkout, and only for the challenged amount', async () => {
    const proof = freshProof();
    const challenge = async (checkoutId) =>
      (await provider.authorize(await newAttempt(CARDS.challenged, checkoutId))).paymentId;
    const pass = async (checkoutId) =>
      (await provider.authenticate({ key: 'key', paymentId: await challenge(checkoutId), proof })).kind;
    expect([await pass('cs_a'), await pass('cs_a'), await pass('cs_b')]).toEqual([
      'approved',
      'declined',
      'approved',
    ]);

    const result = { ...proof, transaction_id: 'other', amount: 2499 };
    const { body } = await sandbox.call(
      'POST',
      `/v1/payment_intents/${await challenge('cs_c')}/authenticate`,
      result,
    );
    expect(body).toMatchObject({ status: 'declined', decline: { code: 'authentication_failed' } });
  });

  test('the challenge page shows the amount, takes one answer, and cannot be guessed from the id', async () => {
    const { paymentId, challenge } = await provider.authorize(await newAttempt(CARDS.challenged));
    expect(await (await fetch(challenge.url)).text()).toContain('25.00 USD');
    expect((await submitChallenge(`${sandbox.url}/challenges/${paymentId}`, 'pass')).status).toBe(404);
    for (const result of ['fail', 'pass'])
      expect((await submitChallenge(challenge.url, result)).status).toBe(303);
    expect((await provider.lookUp(paymentId)).status).toBe('declined');
  });

  test('no sequence of moves takes more than was authorized, or gives back more than was taken', () => {
    const moves = { capture, cancel, refund: (entry, amount) => refund(entry, { id: 're', amount }) };
    const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(moves)), fc.integer({ min: 1, max: 12 })));
    const property = fc.property(steps, (sequence) => {
      let entry = { intent: { status: 'authorized', amount: 10, amount_captured: 0, refunds: [] } };
      for (const [name, amount] of sequence) {
        const before = entry.intent.amount_captured;
        const next = moves[name](entry, amount);
        entry = 'refused' in next ? entry : next;
        const { status, amount_captured: taken, refunds } = entry.intent;
        const returned = refunds.reduce((sum, made) => sum + made.amount, 0);
        expect(returned <= taken && taken <= 10 && (before === 0 || before === taken)).toBe(true);
        expect(status === 'refunded').toBe(taken > 0 && returned === taken);
        expect(['authorized', 'voided'].includes(status)).toBe(taken === 0);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('faults', () => {
  test('an error has no effect, and spares agents and auditors', async () => {
    await sandbox.call('PUT', '/v1/faults', { error_rate: 1 });
    const request = await newAttempt();
    expect(request.token).toMatch(/^vt_/);
    await expect(provider.authorize(request)).rejects.toThrow(OutcomeUnknown);
    await expect(provider.findAttempt(request.checkoutId, request.key)).rejects.toThrow(OutcomeUnknown);
    expect(await sandbox.intentsOf(request.checkoutId)).toEqual([]);
  });

  test.each([{ lost_reply_rate: 1 }, { latency_ms: 1500 }])(
    'with %j a call times out and still takes effect',
    async (faults) => {
      await sandbox.call('PUT', '/v1/faults', faults);
      const request = await newAttempt();
      await expect(sandbox.provider(1000).authorize(request)).rejects.toThrow(/timed out/);
      const { id } = await eventually(async () => (await sandbox.intentsOf(request.checkoutId))[0]);
      await sandbox.call('PUT', '/v1/faults', {});
      expect(await provider.authorize(request)).toMatchObject({ kind: 'approved', paymentId: id });
    },
  );

  test.each([{ error_rate: 2 }, { latency_ms: '5' }, { eror_rate: 1 }])('%j is refused', async (faults) => {
    expect((await sandbox.call('PUT', '/v1/faults', faults)).status).toBe(400);
  });

  test('closing hangs up on a lost reply', async () => {
    const own = await startSandbox();
    await own.call('PUT', '/v1/faults', { lost_reply_rate: 1 });
    const request = await newAttempt(CARDS.approved, 'cs_1', own);
    const waiting = own
      .provider()
      .authorize(request)
      .catch((error) => error);
    await eventually(async () => (await own.intentsOf('cs_1'))[0]);
    await own.close();
    expect((await waiting).message).toMatch(/closed|reset/i);
  });
});

test('the command keeps its ledger, keys, faults and unsent events through kill -9', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'evertill-psp-'));
  const receiver = await startReceiver();
  let child;
  async function start() {
    const command = [
      'bin/evertill.js',
      'sandbox-psp',
      '--data',
      folder,
      '--port',
      '0',
      '--events-url',
      receiver.url,
    ];
    child = spawn(process.execPath, command, {
      env: { EVERTILL_SANDBOX_KEY: KEY },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const [line] = await once(createInterface(child.stdout), 'line');
    return sandboxClient(JSON.parse(line).url);
  }
  const stop = (signal) => child.kill(signal) && once(child, 'exit');

  try {
    receiver.status = 500;
    const before = await start();
    const request = await newAttempt(CARDS.approved, 'cs_1', before);
    const approval = await before.provider().authorize(request);
    await before.call('POST', `/v1/payment_intents/${approval.paymentId}/void`);
    await before.call('PUT', '/v1/faults', { latency_ms: 1 });
    const refused = await eventually(() => receiver.received[0]);
    await stop('SIGKILL');

    receiver.status = 200;
    const after = await start();
    expect(await after.provider().authorize(request)).toEqual(approval);
    expect(await after.intentsOf('cs_1')).toMatchObject([{ status: 'voided' }]);
    expect((await after.call('GET', '/v1/faults')).body.latency_ms).toBe(1);
    const accepted = await eventually(() => receiver.received.find(({ status }) => status === 200));
    expect(accepted.body).toEqual(refused.body);
    expect(await stop('SIGTERM')).toEqual([0, null]);
  } finally {
    await stop('SIGKILL');
    await receiver.close();
    await rm(folder, { recursive: true });
  }
});
