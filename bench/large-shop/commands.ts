import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { EVERTILL } from '../../test/support/processes.ts';
import { generatedId } from '../import.ts';
import { newPolicy } from './admin.ts';
import { emailOfBuyer } from './history.ts';
import type { LargeShop } from './large-shop.ts';
import type { Timings } from './timings.ts';

/** Each command once, with the start of its process. */
export async function timeCommands({ shop, catalog, checkoutId }: LargeShop, { timed }: Timings) {
  const [policy, backup, restored] = ['policy.yaml', 'backup', 'restored'].map((name) =>
    join(shop.folder, name),
  );
  await writeFile(policy, newPolicy());
  const env = { ...process.env, EVERTILL_DATA: shop.data, EVERTILL_SHOP: join(shop.folder, 'shop') };
  const run = (command: string, ...args: string[]) =>
    timed(`evertill ${command}`, async () => {
      const line = [EVERTILL, ...command.split(' '), ...args];
      const child = spawn(process.execPath, line, { env, stdio: ['ignore', 'ignore', 'pipe'] });
      const [[code], complaint] = await Promise.all([once(child, 'exit'), text(child.stderr)]);
      if (code !== 0) throw new Error(`It ended with ${code}: ${complaint}`);
    });

  await run('buy', generatedId(0));
  await run('explain', checkoutId);
  await run('replay', checkoutId);
  await run('runs list');
  await run('doctor', '--test');
  await run('resume');
  await run('catalog import', catalog);
  await run('feed export');
  await run('orders export');
  await run('reconcile');
  await run('risk backtest', policy);
  await run('buyer export', '--email', emailOfBuyer(3));
  await run('buyer erase', '--email', emailOfBuyer(3), '--even-unshipped');
  await run('backup', backup);
  await run('restore', backup, '--data', restored);
  for (const folder of [backup, restored]) await rm(folder, { recursive: true });
}
