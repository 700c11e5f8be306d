import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Command } from 'commander';
import { UserError } from '../errors.ts';
import { dataOption, integerBetween } from './options.ts';

interface Options {
  data: string;
  port: number;
  merchantId: string;
  eventsUrl?: string;
}

export function sandboxPspCommand(): Command {
  return new Command('sandbox-psp')
    .description('Run the sandbox payment provider by itself, with the key in EVERTILL_SANDBOX_KEY.')
    .addOption(dataOption())
    .requiredOption('--port <n>', 'the port on 127.0.0.1; 0 picks a free one', integerBetween(0, 65535))
    .option('--merchant-id <id>', 'the merchant that allowances must name', 'demo')
    .option('--events-url <url>', "where to send events: Evertill's /psp/events")
    .action(runSandboxPsp);
}

async function runSandboxPsp({ data, port, merchantId, eventsUrl }: Options): Promise<void> {
  const key = process.env.EVERTILL_SANDBOX_KEY;
  if (!key) throw new UserError('Set EVERTILL_SANDBOX_KEY to the key that callers must send.');
  if (eventsUrl !== undefined && !(/^https?:\/\//.test(eventsUrl) && URL.canParse(eventsUrl))) {
    throw new UserError('--events-url must be an http or https URL.');
  }
  // Loaded here so that other commands start without them.
  const { pino } = await import('pino');
  const { listen } = await import('../http/listen.ts');
  const { openSandboxPsp } = await import('../sandbox-psp/app.ts');

  const log = pino();
  await mkdir(data, { recursive: true, mode: 0o700 });
  const listener = await listen(port);
  const databaseFile = join(data, 'psp.db');
  const psp = await openSandboxPsp({
    databaseFile,
    key,
    merchantId,
    publicUrl: listener.url,
    eventsUrl,
    log,
  });
  listener.serve(psp.app);
  log.info({ url: listener.url }, 'The sandbox PSP is ready');

  await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  await psp.close();
  await listener.close();
}
