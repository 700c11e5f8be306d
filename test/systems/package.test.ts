import { spawnSync } from 'node:child_process';
import { cp, mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { ROOT } from '../support/processes.ts';

const WRONG = `import type { PaymentProvider, ShippingQuotes } from 'evertill';
export const shipping: ShippingQuotes = () => ({ options: [{ id: 'van', title: 'Van' }] });
export const id = (provider: PaymentProvider): number => provider.id;`;

test("a shop's project gets the package's types, and its values", async () => {
  const cwd = await mkdtemp(join(tmpdir(), 'evertill-project-'));
  await mkdir(join(cwd, 'node_modules'));
  await symlink(ROOT, join(cwd, 'node_modules', 'evertill'));
  await symlink(`${ROOT}node_modules/@types`, join(cwd, 'node_modules', '@types'));
  await cp(`${ROOT}examples/own-systems/tax.ts`, join(cwd, 'tax.mts'));
  await writeFile(join(cwd, 'wrong.mts'), WRONG);
  const node = (...args: string[]) => spawnSync(process.execPath, args, { cwd, encoding: 'utf8' }).stdout;

  const flags = '--noEmit --strict --skipLibCheck --types node --module nodenext tax.mts wrong.mts';
  const errors = node(`${ROOT}node_modules/@typescript/native/bin/tsc`, ...flags.split(' '));
  const value = node('-e', "import('evertill').then((all) => console.log(new all.OutcomeUnknown().name))");
  await rm(cwd, { recursive: true });

  expect(errors.match(/^\S+\(\d+/gm)).toEqual(['wrong.mts(2', 'wrong.mts(3']);
  expect(value.trim()).toBe('OutcomeUnknown');
});
