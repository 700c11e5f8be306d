import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Client, Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { UserError } from '../errors.ts';
import { SEARCH_ATTRIBUTES } from '../temporal/search-attributes.ts';
import { temporalServerFlags, type TemporalServerOptions } from './temporal-flags.ts';

const LEASH = fileURLToPath(new URL('leash.js', import.meta.url));
const START_WITHIN_MS = 60_000;
const RETENTION = '30 days';

export interface TemporalServer {
  exited: Promise<unknown>;
  stop(): Promise<void>;
}

/** The real Temporal server and its Web UI, on a file. Resolves once the client can start checkouts on it. */
export async function startTemporalServer(
  options: TemporalServerOptions & { binary: string; logFile: string; client: Client },
): Promise<TemporalServer> {
  const output = openSync(options.logFile, 'a', 0o600);
  const leash = spawn(process.execPath, [LEASH, options.binary, ...temporalServerFlags(options)], {
    stdio: ['pipe', output, output],
  });
  closeSync(output);
  const exited = once(leash, 'exit');
  const stop = async (): Promise<void> => {
    leash.stdin?.destroy();
    await exited;
  };

  const giveUpAt = Date.now() + START_WITHIN_MS;
  while (!(await configure(options.client).catch(() => false))) {
    if (leash.exitCode !== null || Date.now() > giveUpAt) {
      await stop();
      const lastLine = readFileSync(options.logFile, 'utf8').trimEnd().split('\n').at(-1);
      throw new UserError(`Temporal did not start. ${options.logFile} ends with: ${lastLine}`);
    }
    await sleep(50);
  }
  return { exited, stop };
}

async function configure(client: Client): Promise<boolean> {
  const { namespace } = client.options;
  const { operatorService, workflowService } = client.connection as Connection;
  // The server listens a moment before it has registered them.
  const { customAttributes } = await operatorService.listSearchAttributes({ namespace });
  if (!SEARCH_ATTRIBUTES.every(({ name }) => name in customAttributes)) return false;
  await workflowService.updateNamespace({
    namespace,
    config: { workflowExecutionRetentionTtl: msToTs(RETENTION) },
  });
  return true;
}
