import { setTimeout as sleep } from 'node:timers/promises';
import type { RunView } from '../../api/admin/run-view.ts';
import type { Budget } from '../agents/settings.ts';
import { parseJson } from '../agents/tools/toolbox.ts';
import { hasEnded } from '../agents/traces/trace.ts';
import { UserError } from '../errors.ts';
import { type AdminCall, type AdminFlags, connectAdmin } from './admin-client.ts';

export interface RunsFlags extends AdminFlags, Partial<Budget> {
  agent?: string;
  input?: string;
  status?: string;
  detach?: boolean;
  json?: boolean;
}

export async function startRun(objective: string, flags: RunsFlags): Promise<void> {
  const input = parseJson(flags.input ?? '{}');
  if (input === undefined) throw new UserError('--input is not JSON.');
  const admin = await connectAdmin(flags);
  const run = await admin<RunView>('POST', '/runs', {
    agent: flags.agent,
    objective,
    input,
    budget: budgetIn(flags),
  });
  if (flags.detach) print(run, flags);
  else finish(await follow(admin, run.id, ({ status }) => status !== 'running'), flags);
}

export async function resumeRun(id: string, flags: RunsFlags): Promise<void> {
  const admin = await connectAdmin(flags);
  const { steps } = await admin<RunView>('POST', `${pathOf(id)}/resume`, { budget: budgetIn(flags) });
  finish(
    await follow(admin, id, (run) => run.steps.length > steps.length && run.status !== 'running'),
    flags,
  );
}

export async function cancelRun(id: string, flags: RunsFlags): Promise<void> {
  const admin = await connectAdmin(flags);
  await admin('POST', `${pathOf(id)}/cancel`, {});
  print(await follow(admin, id, hasEnded), flags);
}

export async function showRun(id: string, flags: RunsFlags): Promise<void> {
  print(await (await connectAdmin(flags))<RunView>('GET', pathOf(id)), flags);
}

export async function listRuns({ agent, status, ...flags }: RunsFlags): Promise<void> {
  const query = new URLSearchParams({ limit: '25', ...(agent && { agent }), ...(status && { status }) });
  const page = await (await connectAdmin(flags))<{ data: RunView[] }>('GET', `/runs?${query.toString()}`);
  const lines = page.data.map((run) => `${run.started_at}  ${headline(run)}`);
  console.log(flags.json ? JSON.stringify(page, null, 2) : lines.join('\n') || 'No runs.');
}

async function follow(admin: AdminCall, id: string, isThere: (run: RunView) => boolean): Promise<RunView> {
  for (;;) {
    const run = await admin<RunView>('GET', pathOf(id));
    if (isThere(run)) return run;
    await sleep(250);
  }
}

function finish(run: RunView, flags: RunsFlags): void {
  print(run, flags);
  if (run.status !== 'done') process.exitCode = 1;
}

function print(run: RunView, { json }: RunsFlags): void {
  const { input_tokens, output_tokens, cost_usd } = run.usage;
  const steps = run.steps.map(({ phase, tool, model, note, error }) => {
    // A model can write a tool's name, and with it a terminal's control codes.
    const text = [tool, model, note, error]
      .filter(Boolean)
      .join(': ')
      .replace(/\p{Cc}+/gu, ' ');
    return `  ${phase.padEnd(8)}  ${text}`;
  });
  const lines = [
    headline(run),
    ...steps,
    `${input_tokens + output_tokens} tokens, ${cost_usd} USD, ${run.latency_ms} ms`,
    run.reason,
    JSON.stringify(run.result, null, 2),
    run.status === 'escalated' && `Go on with \`evertill runs resume ${run.id}\`, or end it with \`cancel\`.`,
  ];
  console.log(json ? JSON.stringify(run, null, 2) : lines.filter(Boolean).join('\n'));
}

function headline({ id, agent, status, path }: RunView): string {
  return `${id}  ${agent}  ${status === 'done' ? `done by ${path}` : status}`;
}

function budgetIn({ steps, cost, seconds }: RunsFlags): Partial<Budget> {
  return { steps, cost, seconds };
}

function pathOf(id: string): string {
  return `/runs/${encodeURIComponent(id)}`;
}
