import { backUp } from '../backup/backup.ts';
import { filesOf, type Manifest } from '../backup/manifest.ts';
import { restore } from '../backup/restore.ts';
import { UserError } from '../errors.ts';
import type { DeploymentFlags } from './deployment.ts';

export interface RestoreFlags extends DeploymentFlags {
  replace?: boolean;
}

export async function runBackup(folder: string, { data }: DeploymentFlags): Promise<void> {
  requireEmbedded();
  const manifest = await backUp(data, folder).catch(explainingDisk('No backup was written'));
  console.log(`Backed up ${filesOf(manifest).join(', ')} to ${folder}.`);
  console.log(
    hasTemporal(manifest)
      ? "It holds the shop's keys and its buyers' data: keep it private."
      : "It holds buyers' data: keep it private. An external Temporal and the secrets of `serve` are not in it.",
  );
}

export async function runRestore(folder: string, { data, replace = false }: RestoreFlags): Promise<void> {
  requireEmbedded();
  const { manifest, setAside } = await restore(folder, data, replace).catch(
    explainingDisk('The restore failed'),
  );
  console.log(`Restored ${data} to ${manifest.takenAt}.`);
  if (setAside) console.log(`What it held before is in ${setAside}.`);
  const resume = hasTemporal(manifest) ? '' : '`evertill resume` and ';
  console.log(`Start the shop, then run ${resume}\`evertill reconcile\` to find payments made since.`);
}

function hasTemporal(manifest: Manifest): boolean {
  return filesOf(manifest).includes('temporal.db');
}

function requireEmbedded(): void {
  if (!process.env.DATABASE_URL) return;
  throw new UserError(
    "DATABASE_URL is set, so this shop's data is in PostgreSQL. Use pg_dump and pg_restore: see docs/backups.md.",
  );
}

/** A full disk or a missing permission needs its message, and no stack. */
function explainingDisk(outcome: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof Error && 'code' in error ? new UserError(`${outcome}: ${error.message}`) : error;
  };
}
