import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from '@jest/globals';
import { environmentOf } from '../support/databases.ts';
import { shopifyCsv, useShop } from './import-fixture.ts';

const shop = useShop();

const run = async (content: string, ...flags: string[]) => {
  const command = [resolve('bin/evertill.js'), 'catalog', 'import', await shop.write(content), ...flags];
  return (
    await promisify(execFile)(process.execPath, command, { cwd: shop.folder, env: environmentOf(command) })
  ).stdout;
};

const FILE = shopifyCsv('mug,Mug,,,,14,10', 'cap,Cap,,,,,10');

it('prints JSON for a dry run, and creates no data folder', async () => {
  expect(JSON.parse(await run(FILE, '--dry-run', '--json', '--currency', 'jpy'))).toMatchObject({
    plain: 1,
    families: 0,
    variants: 0,
    items: [{ id: 'mug', price: 14 }],
    skipped: [{ row: 3, reason: 'it has no price' }],
  });
  expect(existsSync(join(shop.folder, '.evertill'))).toBe(false);
});

it('imports into a database that another process has open', async () => {
  const output = await run(FILE, '--data', shop.folder, '--currency', 'USD');
  expect(output).toContain('Added: 1 (mug)');
  expect(output).toContain('row 3: it has no price');
  expect((await shop.products()).mug.price).toBe(1400);
  expect(await run(FILE.replace('14', '15'), '--data', shop.folder, '--dry-run')).toContain(
    'To change: 1 (mug)',
  );
});

it("does not guess the shop's currency", async () => {
  await expect(run(FILE, '--data', shop.folder)).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--currency'),
  });
});

it("takes the currency from the shop folder, and knows the shop's own file", async () => {
  const folder = resolve('examples/demo-shop');
  const command = ['bin/evertill.js', 'catalog', 'import', join(folder, 'catalog.csv'), '--shop', folder];
  const { stdout } = await promisify(execFile)(process.execPath, [
    ...command,
    '--data',
    shop.folder,
    '--json',
  ]);
  expect(JSON.parse(stdout)).toMatchObject({ currency: 'USD', source: 'shop' });
  await expect(run(FILE, '--shop', folder, '--currency', 'EUR')).rejects.toThrow('sells in USD, not EUR');
});
