import { Command } from 'commander';
import { callingTheApi } from './options.ts';
import type { RunsFlags } from './run-runs.ts';

const load = (): Promise<typeof import('./run-runs.ts')> => import('./run-runs.ts');

export function runsCommand(): Command {
  const runs = new Command('runs').description("start, read and steer runs of the shop's own agents");
  const add = (name: string, description: string): Command =>
    callingTheApi(runs.command(name).description(description));
  const budgeted = (command: Command): Command =>
    command
      .option('--steps <n>', 'model calls', Number)
      .option('--cost <usd>', 'model cost, in US dollars', Number)
      .option('--seconds <n>', 'running time', Number);

  budgeted(add('start <objective>', 'start a run, and wait until it ends or escalates'))
    .option('--agent <name>', 'which agent', 'research')
    .option('--input <json>', "the agent's input", '{}')
    .option('--detach', 'do not wait')
    .action(async (objective: string, flags: RunsFlags) => (await load()).startRun(objective, flags));
  add('list', 'list the latest runs')
    .option('--agent <name>', "only this agent's")
    .option('--status <status>', 'such as escalated')
    .action(async (flags: RunsFlags) => (await load()).listRuns(flags));
  add('show <id>', 'print a run with its trace').action(async (id: string, flags: RunsFlags) =>
    (await load()).showRun(id, flags),
  );
  budgeted(add('resume <id>', 'add to the budget of an escalated run, and let it go on')).action(
    async (id: string, flags: RunsFlags) => (await load()).resumeRun(id, flags),
  );
  add('cancel <id>', 'end a run').action(async (id: string, flags: RunsFlags) =>
    (await load()).cancelRun(id, flags),
  );
  return runs;
}
