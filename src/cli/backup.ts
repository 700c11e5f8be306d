import { Command } from 'commander';
import type { DeploymentFlags } from './deployment.ts';
import { dataOption } from './options.ts';
import type { RestoreFlags } from './run-backup.ts';

export function backupCommand(): Command {
  return new Command('backup')
    .description(
      "copy a data folder's databases and secrets as they are at one instant; the shop may be running",
    )
    .argument('<folder>', 'the new folder to write')
    .addOption(dataOption())
    .action(async (folder: string, flags: DeploymentFlags) =>
      (await import('./run-backup.ts')).runBackup(folder, flags),
    );
}

export function restoreCommand(): Command {
  return new Command('restore')
    .description('check a backup and put it into a data folder')
    .argument('<folder>', 'a folder that `evertill backup` wrote')
    .addOption(dataOption())
    .option('--replace', 'set aside the shop that the data folder holds')
    .action(async (folder: string, flags: RestoreFlags) =>
      (await import('./run-backup.ts')).runRestore(folder, flags),
    );
}

export function resumeCommand(): Command {
  return new Command('resume')
    .description('after a restore, free the stock and restart the work of workflows that have ended since')
    .addOption(dataOption())
    .action(async (flags: DeploymentFlags) => (await import('./run-resume.ts')).runResume(flags));
}
