import { readFile } from 'node:fs/promises';
import type { z } from 'zod';
import type { backtestShape } from '../../api/admin/risk-policies.ts';
import { messageOf, UserError } from '../errors.ts';
import { MAX_POLICY_LENGTH } from '../risk/policy.ts';
import type { Outcome } from '../risk/simulator.ts';
import { type AdminFlags, connectAdmin } from './admin-client.ts';

export type BacktestFlags = AdminFlags & { json?: boolean; policy: string; days: number };
export type SimulateFlags = AdminFlags & { json?: boolean; count: number; item?: string };

export async function runBacktest(file: string, flags: BacktestFlags): Promise<void> {
  const source = await readFile(file, 'utf8').catch((error: unknown) => {
    throw new UserError(`Cannot read ${file} (${messageOf(error)}).`);
  });
  if (source.length > MAX_POLICY_LENGTH)
    throw new UserError(`${file} is over ${MAX_POLICY_LENGTH} characters.`);
  const call = await connectAdmin(flags);
  const path = `/risk/policies/${flags.policy}/backtest`;
  const result = await call<z.output<typeof backtestShape>>('POST', path, { source, days: flags.days });
  const { examined, changed, transitions, changes } = result;
  const lines = [
    ...changes.map(({ at, id, from, to, rule }) => `${at}  ${id}  ${from} -> ${to}  (${rule})`),
    ...(changed > changes.length ? [`... and ${changed - changes.length} older ones`] : []),
    ...transitions.map(({ from, to, decisions }) => `${String(decisions).padStart(6)}  ${from} -> ${to}`),
    `${changed} of ${examined} decisions would change.`,
  ];
  console.log(flags.json ? JSON.stringify(result, null, 2) : lines.join('\n'));
}

export async function runSimulation(scenario: string, flags: SimulateFlags): Promise<void> {
  const { count, item } = flags;
  const call = await connectAdmin(flags);
  const result = await call<{ data: Outcome[] }>('POST', '/risk/simulations', { scenario, count, item });
  const names = result.data.map(({ visit, outcome }) => `${visit}: ${outcome}`);
  const lines = [...new Set(names)].map(
    (name) => `${String(names.filter((each) => each === name).length).padStart(6)}  ${name}`,
  );
  console.log(flags.json ? JSON.stringify(result, null, 2) : lines.join('\n'));
}
