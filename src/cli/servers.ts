import { fileURLToPath } from 'node:url';
import { Command, InvalidArgumentError, Option } from 'commander';
import { dataOption, integerBetween, shopOption } from './options.ts';
import type { DevFlags } from './run-dev.ts';
import type { ServeFlags } from './run-serve.ts';

const DEMO_SHOP = fileURLToPath(new URL('../../../examples/demo-shop', import.meta.url));

// Each command loads its code when it runs, so that the quick ones do not wait for Temporal's SDK.

export function devCommand(): Command {
  return new Command('dev')
    .description('run Temporal and its Web UI, the worker, the API and the sandbox PSP on this machine')
    .addOption(shopOption().default(DEMO_SHOP, 'the demo shop'))
    .addOption(dataOption())
    .option('--port <n>', "the API's port; 0 picks free ports for everything", integerBetween(0, 65535), 4100)
    .option(
      '--tunnel <url>',
      "a tunnel's https address; opens a second port for it, with only /mcp and the buyer's pages",
      httpsOrigin,
    )
    .action(async (flags: DevFlags) => {
      await (await import('./run-dev.ts')).runDev(flags);
      process.exit();
    });
}

function httpsOrigin(text: string): string {
  const url = URL.parse(text);
  if (url?.protocol === 'https:' && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError('Write an https address with no path, such as https://demo.tunnel.example.');
}

export function serveCommand(): Command {
  return new Command('serve')
    .description('run in production, against an external Temporal and a real PSP')
    .addOption(shopOption().makeOptionMandatory())
    .addOption(dataOption())
    .addOption(new Option('--role <role>', 'run only this part (default: both)').choices(['api', 'worker']))
    .option('--port <n>', "the API's port", integerBetween(0, 65535), 4100)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--test', 'permit the sandbox PSP, a plain-HTTP public URL and webhooks to loopback')
    .action(async (flags: ServeFlags) => {
      await (await import('./run-serve.ts')).runServe(flags);
      process.exit();
    });
}
