import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { loadShop } from '../../src/config/shop.ts';
import { gatherAnswers } from '../../src/onboarding/questions.ts';
import { evertill, EVERTILL, ROOT, Server } from '../support/processes.ts';

const ANSWERS = {
  name: 'Test: shop #1',
  currency: 'eur',
  terms: 'https://shop.example/terms',
  privacy: 'https://shop.example/privacy',
  shipTo: 'de, at',
  shipping: '4.90',
  tax: 'DE=19',
  taxIncluded: 'yes',
  taxShipping: 'yes',
};
const FLAGS = Object.entries(ANSWERS).flatMap(([key, value]) => [
  `--${key.replace(/[A-Z]/, '-$&').toLowerCase()}`,
  value,
]);

let root: string;
beforeAll(async () => void (root = await mkdtemp(join(tmpdir(), 'evertill-'))));
afterAll(() => rm(root, { recursive: true, force: true, maxRetries: 5 }));

const init = (name: string, ...flags: string[]) => evertill(['init', join(root, name), ...FLAGS, ...flags]);

test('the commands that init prints lead from an export, read with its options, to a paid order', async () => {
  const file = join(root, 'export.csv');
  const rows = 'ID;Type;SKU;Name;Published;In stock?;Regular price\n1;simple;cafe;Café;1;1;1.190\n';
  await writeFile(file, Buffer.from(rows, 'latin1'));
  const { stdout } = await init(
    'shop',
    '--catalog',
    file,
    '--encoding',
    'windows-1252',
    '--decimal-mark',
    'comma',
  );
  expect(await loadShop(join(root, 'shop'))).toMatchObject({
    name: ANSWERS.name,
    tax: { included: true, rates: [{ country: 'DE', percent: 190_000, shipping: true }] },
  });

  const printed = (command: string) =>
    new RegExp(` (${command} .*--data .*)`).exec(stdout)?.[1]?.split(' ') ?? [];
  const server = new Server(process.execPath, [EVERTILL, ...printed('dev'), '--port', '0']);
  try {
    await server.ready(() => server.output.includes('is ready'));
    const bought = await evertill(printed('buy'));
    expect(bought).toMatchObject({ code: 0, stdout: expect.stringContaining('completed, 1194.90 EUR') });
    expect(bought.stdout).toContain('Bought 1 x Café');
  } finally {
    await server.stop();
  }
});

test('init replaces no file', async () => {
  const catalog = join(ROOT, 'test/catalog/samples/woocommerce.csv');
  await init('taken');
  const settings = join(root, 'taken', 'shop.yaml');
  const before = await readFile(settings, 'utf8');
  expect(await init('taken', '--name', 'Other')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('exists'),
  });
  expect(await readFile(settings, 'utf8')).toBe(before);

  await rm(settings);
  await writeFile(join(root, 'taken', 'woocommerce.csv'), 'mine');
  expect((await init('taken', '--catalog', catalog)).stderr).toContain('woocommerce.csv exists');
  expect(await readFile(join(root, 'taken', 'woocommerce.csv'), 'utf8')).toBe('mine');
});

test('a catalog that cannot be read leaves nothing behind', async () => {
  expect((await init('unread', '--catalog', join(ROOT, 'package.json'))).code).toBe(1);
  expect(existsSync(join(root, 'unread'))).toBe(false);
});

test('tax has no default, but can be none', async () => {
  const { tax, taxIncluded, taxShipping, ...rest } = ANSWERS;
  await expect(gatherAnswers(rest, undefined)).rejects.toThrow(/--tax .*\n.*--tax-included/);
  expect((await gatherAnswers({ ...rest, tax: 'none' }, undefined)).tax).toEqual([]);
});

test.each([
  [{ tax: '19' }, '--tax: Write each rate as a place'],
  [{ tax: 'DE=5,5' }, '--tax: Write each rate as a place'],
  [{ tax: 'US-XX=5' }, '--tax: Write an upper-case ISO 3166-2 code'],
  [{ tax: 'DE=19,DE=7' }, '--tax: Two rates cover the same area'],
  [{ currency: 'JPY' }, '--shipping: Write an amount of JPY'],
  [{ shipTo: 'Narnia' }, '--ship-to: Write an upper-case ISO 3166 country code'],
])('%j is refused with its flag', async (given, message) => {
  await expect(gatherAnswers({ ...ANSWERS, ...given }, undefined)).rejects.toThrow(message);
});

test('a person is asked for what the flags leave out, and again after a bad answer', async () => {
  const replies = ['seven', 'us-ca = 7.25%'];
  const questions: string[] = [];
  const answers = await gatherAnswers({ ...ANSWERS, tax: undefined }, async (question) => {
    questions.push(question);
    return replies.shift() ?? 'none';
  });
  expect(answers.tax).toEqual([{ country: 'US', region: 'CA', percent: 7.25 }]);
  expect(questions).toEqual([
    expect.stringMatching(/^Its tax rates/),
    expect.stringMatching(/^Write each rate/),
  ]);
});
