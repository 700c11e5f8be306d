import { setImmediate as yieldToRequests } from 'node:timers/promises';
import type { Sql } from '../db/database.ts';
import { type Decision, ruleOn } from './decision.ts';
import type { Action, Policy, Ruling } from './policy.ts';
import { listDecisions } from './stores/decision-store.ts';

const PAGE_SIZE = 500;
const MAX_LISTED = 200;

export interface Backtest {
  examined: number;
  changed: number;
  transitions: { from: Action; to: Action; decisions: number }[];
  /** The newest of the decisions that would change. */
  changes: { decision: Decision; ruling: Ruling }[];
}

/** Runs a policy over the grounds of every decision that its namesake has made since then. It writes nothing. */
export async function backtest(sql: Sql, policy: Policy, currency: string, since: number): Promise<Backtest> {
  const result: Backtest = { examined: 0, changed: 0, transitions: [], changes: [] };
  for await (const decision of decisionsSince(sql, since)) {
    if (decision.policy !== policy.name) continue;
    result.examined++;
    const ruling = ruleOn(policy, decision, currency);
    const [from, to] = [decision.action, ruling.action];
    if (from === to) continue;
    if (result.changed++ < MAX_LISTED) result.changes.push({ decision, ruling });
    const transition = result.transitions.find((each) => each.from === from && each.to === to);
    if (transition) transition.decisions++;
    else result.transitions.push({ from, to, decisions: 1 });
  }
  return result;
}

async function* decisionsSince(sql: Sql, since: number): AsyncIterable<Decision> {
  for (let after = ''; ; await yieldToRequests()) {
    const page = await listDecisions(sql, { after, limit: PAGE_SIZE, order: 'newest' });
    yield* page.filter(({ at }) => at >= since);
    const last = page.at(-1);
    if (!last || last.at < since) return;
    after = last.id;
  }
}
