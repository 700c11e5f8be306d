import { isDeepStrictEqual } from 'node:util';
import type { Sql } from '../../db/database.ts';
import { documentsOf } from '../../db/documents.ts';
import { builtInPolicy, type Policy, type PolicyName, type Rules } from '../policy.ts';
import type { Rollout } from '../rollout.ts';
import { type Currency, scaleOf } from '../scale.ts';

export interface KillSwitch {
  reason?: string;
  operatorId: string;
  since: number;
}

export interface Controls {
  rollout: Rollout;
  killSwitch?: KillSwitch;
}

/** Read for every decision, so that a change takes effect at once in every process. */
export async function readControls(sql: Sql, shop: Currency, policy: PolicyName): Promise<Controls> {
  const rows = await sql<{ name: string; document: string }>`
    SELECT name, document FROM risk_controls WHERE name IN (${policy}, 'kill_switch')`;
  const named = <Control>(wanted: string): Control | undefined =>
    documentsOf<Control>(rows.filter(({ name }) => name === wanted))[0];
  return {
    rollout: named<Rollout>(policy) ?? { production: builtInPolicy(policy, scaleOf(shop)) },
    killSwitch: named<KillSwitch>('kill_switch'),
  };
}

export function saveRollout(sql: Sql, rollout: Rollout): Promise<void> {
  return saveControl(sql, rollout.production.name, rollout);
}

export async function setKillSwitch(sql: Sql, killSwitch: KillSwitch | undefined): Promise<void> {
  if (killSwitch) await saveControl(sql, 'kill_switch', killSwitch);
  else await sql`DELETE FROM risk_controls WHERE name = 'kill_switch'`;
}

/** Every version, oldest first. */
export async function listPolicies(sql: Sql, shop: Currency, name: PolicyName): Promise<Policy[]> {
  const rows = await sql`SELECT document FROM risk_policies WHERE name = ${name} ORDER BY version`;
  return [builtInPolicy(name, scaleOf(shop)), ...documentsOf<Policy>(rows)];
}

/** A version never changes. The same rules as the newest version's are that version. */
export async function addPolicy(sql: Sql, shop: Currency, name: PolicyName, rules: Rules): Promise<Policy> {
  const versions = await listPolicies(sql, shop, name);
  const newest = versions.at(-1);
  if (newest && isDeepStrictEqual(newest, { ...newest, ...rules })) return newest;
  const policy = { name, version: versions.length + 1, ...rules };
  await sql`INSERT INTO risk_policies (name, version, document) VALUES (${name}, ${policy.version}, ${JSON.stringify(policy)})`;
  return policy;
}

async function saveControl(sql: Sql, name: string, control: object): Promise<void> {
  await sql`INSERT INTO risk_controls (name, document) VALUES (${name}, ${JSON.stringify(control)})
            ON CONFLICT (name) DO UPDATE SET document = excluded.document`;
}
