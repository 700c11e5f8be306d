import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { messageOf, UserError } from '../errors.ts';

/** Pinned, because the CLI never migrates the database file that an earlier version made. */
const VERSION = '1.7.0';

/** The `temporal` command: the one in EVERTILL_TEMPORAL_BINARY, cached or on PATH, else a fresh install. */
export async function temporalBinary(say: (line: string) => void): Promise<string> {
  const named = process.env.EVERTILL_TEMPORAL_BINARY;
  if (named && !existsSync(named))
    throw new UserError(`EVERTILL_TEMPORAL_BINARY names ${named}, which does not exist.`);
  const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'evertill');
  const cached = join(cache, `temporal-${VERSION}${process.platform === 'win32' ? '.exe' : ''}`);
  const found = named || (existsSync(cached) ? cached : await which('temporal', { nothrow: true }));
  if (found) return found;

  say(`Installing the Temporal CLI ${VERSION} into ${cache} ...`);
  await mkdir(cache, { recursive: true });
  // Renamed into place once whole, so that an interrupted download cannot break later starts.
  const scratch = await mkdtemp(join(cache, 'install-'));
  try {
    const micromamba = await which('micromamba', { nothrow: true });
    await rename(await (micromamba ? fromCondaForge(micromamba, scratch) : fromTemporal(scratch)), cached);
    return cached;
  } catch (error) {
    throw new UserError(
      `Could not install the Temporal CLI. Install it yourself, and put it on PATH or in EVERTILL_TEMPORAL_BINARY.\n${messageOf(error)}`,
    );
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function fromCondaForge(micromamba: string, folder: string): Promise<string> {
  const prefix = join(folder, 'env');
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  const args = ['create', '--yes', '--quiet', '--always-copy', '--prefix', prefix, ...channel];
  await promisify(execFile)(micromamba, [...args, `temporalio-cli=${VERSION}`]);
  return join(prefix, 'bin', 'temporal');
}

/** The SDK downloads only as part of starting a server, so start one and stop it. */
async function fromTemporal(folder: string): Promise<string> {
  const script = `
    const { TestWorkflowEnvironment } = await import(${JSON.stringify(import.meta.resolve('@temporalio/testing'))});
    const executable = { type: 'cached-download', version: 'v${VERSION}', downloadDir: process.argv[1] };
    await (await TestWorkflowEnvironment.createLocal({ server: { executable } })).teardown();`;
  // In a process of its own, because a process can set the SDK's runtime up only once.
  await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script, folder]);
  const [name = ''] = await readdir(folder);
  return join(folder, name);
}
