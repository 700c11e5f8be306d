import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { parse } from 'yaml';
import { randomId } from '../../src/secrets/tokens.ts';
import { DELEGATE, delegation, startSandbox } from '../payments/sandbox-harness.ts';

let sandbox;
beforeAll(async () => {
  sandbox = await startSandbox();
});
afterAll(() => sandbox.close());

describe.each(['2025-09-29', '2025-12-12', '2026-01-16', '2026-01-30', '2026-04-17'])(
  'delegate_payment %s',
  (version) => {
    const read = (file) => readFileSync(`../shared/specs/acp/${version}/${file}`, 'utf8');
    const ajv = addFormats(new Ajv({ strict: false })).addSchema(
      JSON.parse(read('json-schema/schema.delegate_payment.json')),
      'acp',
    );
    const operation = parse(read('openapi/openapi.delegate_payment.yaml')).paths[DELEGATE].post;

    const faultsIn = (value, name) => (ajv.validate(`acp#/$defs/${name}`, value) ? [] : ajv.errors);

    /** Checks every answer against the version's statuses and schemas. */
    async function delegate(body, key = randomId('key')) {
      const answer = await sandbox.call('POST', DELEGATE, body, {
        'api-version': version,
        'idempotency-key': key,
        'request-id': 'req_1',
      });
      expect(Object.keys(operation.responses)).toContain(String(answer.status));
      expect(faultsIn(answer.body, answer.status === 201 ? 'DelegatePaymentResponse' : 'Error')).toEqual([]);
      expect(answer.headers.get('request-id')).toBe('req_1');
      return answer;
    }

    test("takes the specification's example, with a card that has not expired", async () => {
      const [{ value }] = Object.values(operation.requestBody.content['application/json'].examples);
      expect(
        (await delegate({ ...value, payment_method: { ...value.payment_method, exp_year: '2099' } })).status,
      ).toBe(201);
    });

    test('takes the request that the other tests send, which is valid', async () => {
      expect(faultsIn(delegation('cs_1'), 'DelegatePaymentRequest')).toEqual([]);
      expect((await delegate(delegation('cs_1'))).status).toBe(201);
    });

    test('answers a conflict with the status that the specification gives it', async () => {
      const key = randomId('key');
      await delegate(delegation('cs_1'), key);
      const { status } = await delegate(delegation('cs_2'), key);
      expect(JSON.stringify(operation.responses[status])).toContain('idempotency_conflict');
    });

    test('answers a missing key as the specification does', async () => {
      const isRequired = JSON.stringify(operation.responses).includes('idempotency_key_required');
      expect((await delegate(delegation('cs_1'), '')).status).toBe(isRequired ? 400 : 201);
    });

    test.each([
      ['broken JSON', '{', 400],
      ['no allowance', { ...delegation('cs_1'), allowance: undefined }, 400],
      ['an upper-case currency', delegation('cs_1', { currency: 'USD' }), 400],
      ['a mistyped card', delegation('cs_1', {}, { number: '4242424242424243' }), 422],
    ])('refuses %s', async (_name, body, status) => {
      expect((await delegate(body)).status).toBe(status);
    });
  },
);
