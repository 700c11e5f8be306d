import { stringify } from 'yaml';
import { z } from 'zod';
import type { Sql } from '../../src/db/database.ts';
import { UserError } from '../../src/errors.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { backtest } from '../../src/risk/backtest.ts';
import {
  applyPolicy,
  MAX_POLICY_LENGTH,
  parseRules,
  type Policy,
  POLICY_NAMES,
  type PolicyName,
  type Rules,
  rulesSchema,
} from '../../src/risk/policy.ts';
import { ended, MAX_ERROR_RATE, MAX_FRAUD_RATE, type Rollout, SPLIT } from '../../src/risk/rollout.ts';
import {
  addPolicy,
  type KillSwitch,
  listPolicies,
  readControls,
  saveRollout,
  setKillSwitch,
} from '../../src/risk/stores/policy-store.ts';
import type { Api } from '../context.ts';
import { action, policyName } from './risk-views.ts';
import { type AdminRoute, found, noInput, page, pageOf, route, time, timeOf } from './route.ts';

const DAY_MS = 86_400_000;

const version = z.int().min(1);
const source = z.string().max(MAX_POLICY_LENGTH).describe('The policy, in YAML or JSON');
const majorUnits = z.number().min(0).nullish().describe('In major units. Leave it out when it is unknown');

const versionShape = rulesSchema.extend({ version, source });
export const policyShape = z.object({
  id: policyName,
  production: version,
  candidate: z.object({ version, since: time, samples: z.int(), fraud: z.int(), errors: z.int() }).optional(),
  last_candidate: z
    .object({ version, outcome: z.enum(['promoted', 'rolled_back']), reason: z.string(), at: time })
    .optional(),
  split: z
    .object({ production: z.int(), canary: z.int(), shadow: z.int() })
    .describe('Percent of buyers, while there is a candidate'),
  rollback: z.object({ samples: z.int(), fraud_rate: z.number(), error_rate: z.number() }),
  versions: z.array(versionShape),
});
const killSwitchShape = z.object({
  engaged: z.boolean(),
  reason: z.string().optional(),
  operator_id: z.string().optional(),
  since: time.optional(),
});

export const backtestShape = z.object({
  examined: z.int(),
  changed: z.int(),
  transitions: z.array(z.object({ from: action, to: action, decisions: z.int() })),
  changes: z
    .array(
      z.object({
        id: z.string(),
        at: time,
        checkout_session_id: z.string().optional(),
        from: action,
        to: action,
        rule: z.string(),
      }),
    )
    .describe('The newest 200'),
});

export const policyRoutes: AdminRoute[] = [
  route({
    method: 'post',
    path: '/risk/evaluate',
    summary: 'Ask a policy what it would decide. Nothing is stored.',
    scope: 'risk:read',
    input: z.strictObject({
      policy: policyName,
      version: version.optional().describe('Without it, the one in production'),
      fraud: z.number().min(0).max(1),
      ltv: majorUnits,
      revenue: majorUnits,
    }),
    output: z.object({ decision: action, rule: z.string(), policy: policyName, version }),
    async handle(api, { input: { fraud, ltv, revenue, ...wanted } }) {
      const policy = await requirePolicy(api.database.read, api, wanted.policy, wanted.version);
      const figures = { fraud, ltv: ltv ?? undefined, revenue: revenue ?? undefined };
      const { action: decision, rule } = applyPolicy(policy, figures);
      return { decision, rule, policy: policy.name, version: policy.version };
    },
  }),
  route({
    method: 'get',
    path: '/risk/policies',
    summary: 'List both policies, with their versions and rollouts.',
    input: noInput,
    output: page(policyShape),
    handle: async (api) =>
      pageOf(
        await Promise.all(POLICY_NAMES.map((name) => policyView(api.database.read, api, name))),
        Infinity,
      ),
  }),
  route({
    method: 'get',
    path: '/risk/policies/:id',
    summary: 'Read `checkout` or `recovery`, with its versions and its rollout.',
    input: noInput,
    output: policyShape,
    handle: (api, { id }) => policyView(api.database.read, api, nameIn(id)),
  }),
  route({
    method: 'post',
    path: '/risk/policies/:id/versions',
    summary: 'Store a new version. It decides nothing until it is made the candidate.',
    input: z.strictObject({ source }),
    output: versionShape,
    status: 201,
    async handle({ database, shop }, { id, input }) {
      const [name, rules] = [nameIn(id), rulesIn(input.source)];
      return versionView(await database.transaction((sql) => addPolicy(sql, shop, name, rules)));
    },
  }),
  route({
    method: 'post',
    path: '/risk/policies/:id/backtest',
    summary: 'Show which stored decisions a policy would change. Nothing is stored.',
    scope: 'risk:read',
    input: z.strictObject({ source, days: z.number().positive().default(30) }),
    output: backtestShape,
    async handle({ database, shop }, { id, input }) {
      const policy = { name: nameIn(id), version: 0, ...rulesIn(input.source) };
      const result = await backtest(database.read, policy, shop.currency, Date.now() - input.days * DAY_MS);
      const changes = result.changes.map(({ decision, ruling }) => ({
        id: decision.id,
        at: timeOf(decision.at),
        checkout_session_id: decision.checkoutId,
        from: decision.action,
        to: ruling.action,
        rule: ruling.rule,
      }));
      return { ...result, changes };
    },
  }),
  route({
    method: 'put',
    path: '/risk/policies/:id/candidate',
    summary: 'Try a version: it decides for 10% of buyers, and is shadowed on another 5%.',
    input: z.strictObject({ version }),
    output: policyShape,
    handle: (api, { id, input }) =>
      changeRollout(api, nameIn(id), async (rollout, sql) => {
        const policy = await requirePolicy(sql, api, nameIn(id), input.version);
        if (policy.version === rollout.production.version)
          throw new HttpError(409, 'already_in_production', 'That version is in production.');
        if (policy.version === rollout.candidate?.policy.version) return rollout;
        const tally = { samples: 0, fraud: 0, errors: 0 };
        return { ...rollout, candidate: { policy, since: Date.now(), tally } };
      }),
  }),
  endRoute('promote', 'promoted', 'Put the candidate into production.'),
  endRoute('roll_back', 'rolled_back', 'Drop the candidate.'),
  route({
    method: 'get',
    path: '/risk/kill_switch',
    summary: 'See whether the kill switch is engaged.',
    input: noInput,
    output: killSwitchShape,
    handle: async ({ database, shop }) =>
      killSwitchView((await readControls(database.read, shop, 'checkout')).killSwitch),
  }),
  route({
    method: 'put',
    path: '/risk/kill_switch',
    summary:
      'Stop every decision and every recovery message. Payments go on unscreened, and held orders stay held.',
    input: z.strictObject({ reason: z.string().max(1000).optional() }),
    output: killSwitchShape,
    handle: (api, { input, operator }) => flip(api, { ...input, operatorId: operator.id, since: Date.now() }),
  }),
  route({
    method: 'delete',
    path: '/risk/kill_switch',
    summary: 'Decide again.',
    input: noInput,
    output: killSwitchShape,
    handle: (api) => flip(api, undefined),
  }),
];

/** Without a version, the one in production. */
export async function requirePolicy(
  sql: Sql,
  { shop }: Api,
  name: PolicyName,
  wanted?: number,
): Promise<Policy> {
  if (wanted === undefined) return (await readControls(sql, shop, name)).rollout.production;
  return found((await listPolicies(sql, shop, name))[wanted - 1], 'version');
}

function endRoute(verb: string, outcome: 'promoted' | 'rolled_back', summary: string): AdminRoute {
  return route({
    method: 'post',
    path: `/risk/policies/:id/${verb}`,
    summary,
    input: noInput,
    output: policyShape,
    handle: (api, { id, operator }) =>
      changeRollout(api, nameIn(id), (rollout) => {
        if (!rollout.candidate) throw new HttpError(409, 'no_candidate', 'This policy has no candidate.');
        return ended(rollout, outcome, `${operator.name} said so`, Date.now());
      }),
  });
}

function changeRollout(
  api: Api,
  name: PolicyName,
  change: (rollout: Rollout, sql: Sql) => Rollout | Promise<Rollout>,
): Promise<z.output<typeof policyShape>> {
  return api.database.transaction(async (sql) => {
    await saveRollout(sql, await change((await readControls(sql, api.shop, name)).rollout, sql));
    return policyView(sql, api, name);
  });
}

async function flip({ database }: Api, killSwitch?: KillSwitch): Promise<z.output<typeof killSwitchShape>> {
  await database.transaction((sql) => setKillSwitch(sql, killSwitch));
  return killSwitchView(killSwitch);
}

function nameIn(id: string): PolicyName {
  return found(policyName.safeParse(id).data, 'policy');
}

function rulesIn(text: string): Rules {
  try {
    return parseRules(text);
  } catch (error) {
    throw error instanceof UserError
      ? new HttpError(400, 'invalid', error.message, { param: '$.source' })
      : error;
  }
}

async function policyView(sql: Sql, { shop }: Api, name: PolicyName): Promise<z.output<typeof policyShape>> {
  const { production, candidate, last } = (await readControls(sql, shop, name)).rollout;
  return {
    id: name,
    production: production.version,
    candidate: candidate && {
      version: candidate.policy.version,
      since: timeOf(candidate.since),
      ...candidate.tally,
    },
    last_candidate: last && { ...last, at: timeOf(last.at) },
    split: SPLIT,
    rollback: { samples: shop.risk.canarySamples, fraud_rate: MAX_FRAUD_RATE, error_rate: MAX_ERROR_RATE },
    versions: (await listPolicies(sql, shop, name)).map(versionView),
  };
}

function versionView({ version, rules, otherwise }: Policy): z.output<typeof versionShape> {
  return { version, rules, otherwise, source: stringify({ rules, otherwise }) };
}

function killSwitchView(killSwitch: KillSwitch | undefined): z.output<typeof killSwitchShape> {
  const { reason, operatorId, since } = killSwitch ?? {};
  return { engaged: killSwitch !== undefined, reason, operator_id: operatorId, since: timeOf(since) };
}
