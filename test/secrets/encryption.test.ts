import { readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import {
  passedAuthentication,
  SAMPLE_ADDRESS,
  SAMPLE_BUYER,
  SANDBOX_CARDS,
} from '../../src/client/acp-buyer.ts';
import { JsonClient } from '../../src/client/http.ts';
import { generateEncryptionKey, parseKeyRing } from '../../src/secrets/encryption-keys.ts';
import { EncryptionCodec } from '../../src/temporal/codec.ts';
import { eventually } from '../support/processes.ts';
import { DevShop } from '../support/shop.ts';

let shop;

beforeAll(async () => {
  shop = await DevShop.start({ payments: { timeout: '1s' } });
});
afterAll(() => shop.close());

const fromUi = async (path) => (await fetch(`${shop.info.temporalUiUrl}/api/v1${path}`)).json();

async function contentOf(pattern) {
  const names = (await readdir(shop.data)).filter((name) => pattern.test(name));
  return Buffer.concat(await Promise.all(names.map((name) => readFile(join(shop.data, name)))));
}

test('any payload comes back from the codec, under a rotated key too, and no altered one does', async () => {
  const [older, newer] = [generateEncryptionKey(), generateEncryptionKey()];
  const [before, after] = [older, `${newer},${older}`].map((keys) => new EncryptionCodec(parseKeyRing(keys)));
  const property = fc.asyncProperty(fc.uint8Array({ minLength: 1 }), fc.nat(), async (bytes, position) => {
    const [sealed] = await before.encode([
      { metadata: { encoding: Buffer.from('binary/plain') }, data: bytes },
    ]);
    expect([...(await after.decode([sealed]))[0].data]).toEqual([...bytes]);
    await expect(before.decode(await after.encode([{ data: bytes }]))).rejects.toThrow('is missing');
    sealed.data[position % sealed.data.length] ^= 1;
    await expect(after.decode([sealed])).rejects.toThrow('damaged');
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test("no card, token, email or street is in Temporal's database or a log, and no card in any database", async () => {
  const { buyer } = shop;
  const session = await shop.open(await shop.addProduct());
  const tokens = [
    await buyer.tokenize(session, SANDBOX_CARDS.declined),
    await buyer.tokenize(session, SANDBOX_CARDS['3ds']),
  ];
  const passed = passedAuthentication();
  await buyer.update(session.id, { buyer: SAMPLE_BUYER });
  await buyer.shop.post(
    `/checkout_sessions/${session.id}`,
    `{"buyer": ${SAMPLE_BUYER.email} ${SANDBOX_CARDS.approved}`,
  );
  await shop.setFaults({ error_rate: 1 });
  const declined = buyer.complete(session.id, tokens[0]);
  const [{ error }] = await eventually(
    async () =>
      (await shop.admin.get('/unknown_payments')).body.data.length &&
      (await shop.admin.get('/unknown_payments')).body.data,
  );
  await shop.setFaults();
  await declined;
  await buyer.complete(session.id, tokens[1]);
  await buyer.complete(session.id, tokens[1], { authentication_result: passed });
  await shop.paymentsBecome(session.id, 'declined', 'captured');

  const cards = Object.values(SANDBOX_CARDS);
  const secrets = [
    ...cards,
    ...tokens,
    SAMPLE_BUYER.email,
    SAMPLE_ADDRESS.line_one,
    passed.outcome_details.three_ds_cryptogram,
  ];
  const [temporal, logs, databases] = await Promise.all(
    [/^temporal\.db/, /\.log$/, /^(evertill|psp)\.db/].map(contentOf),
  );
  const foundIn = (content, texts) => texts.filter((text) => content.includes(text));
  // Each search can find something: ids are not secret.
  for (const content of [temporal, logs, databases]) expect(content.includes(session.id)).toBe(true);
  expect(foundIn(temporal, [...secrets, error])).toEqual([]);
  expect(foundIn(logs + shop.server.output, secrets)).toEqual([]);
  expect(foundIn(databases, [...cards, shop.info.agentKey, shop.info.operatorKey])).toEqual([]);
});

test('the codec server decodes for the operator and for the Web UI, and for nobody else', async () => {
  const session = await shop.open('mug');
  const { history } = await fromUi(`/namespaces/default/workflows/checkout-${session.id}/history`);
  const { input } = history.events[0].workflowExecutionStartedEventAttributes;
  const decode = (url, key, origin = undefined) =>
    new JsonClient(url, key, { Origin: origin }).post('/decode', input);
  const codecUrl = `${shop.info.url}/codec`;

  const { body } = await decode(codecUrl, shop.info.operatorKey);
  expect(JSON.parse(Buffer.from(body.payloads[0].data, 'base64'))).toMatchObject({ id: session.id });
  const { Codec } = await fromUi('/settings');
  const forUi = await decode(Codec.Endpoint, '', shop.info.temporalUiUrl);
  expect(forUi).toMatchObject({ body, headers: { 'access-control-allow-origin': shop.info.temporalUiUrl } });

  for (const refused of [await decode(codecUrl, shop.info.agentKey), await decode(`${codecUrl}/guess`, '')]) {
    expect(refused.status).toBe(401);
  }
  const foreign = await decode(Codec.Endpoint, '', 'https://elsewhere.example');
  expect(foreign.headers).not.toHaveProperty('access-control-allow-origin');
});

test('a checkout outlives a key rotation, and the shop refuses to start without a key that it needs', async () => {
  const { session } = await shop.challenged(await shop.addProduct());
  expect(await shop.run('keys', 'rotate')).toMatchObject({ code: 0 });
  await shop.server.stop();

  const file = join(shop.data, 'secrets.json');
  const secrets = JSON.parse(await readFile(file, 'utf8'));
  const [newer, older] = secrets.encryptionKeys.split(',');
  await rename(file, `${file}.kept`);
  await expect(shop.restart()).rejects.toThrow('It holds the encryption keys');
  await writeFile(file, JSON.stringify({ ...secrets, encryptionKeys: newer }));
  await expect(shop.restart()).rejects.toThrow(`the key "${older.split(':')[0]}", which is missing`);

  await rename(`${file}.kept`, file);
  await shop.restart();
  await eventually(async () => (await shop.buyer.cancel(session.id, {}, 'key')).body.status === 'canceled');
  expect((await contentOf(/^temporal\.db/)).includes(newer.split(':')[0])).toBe(true);
});
