import { z } from 'zod';
import { findAgent, listAgents, saveAgent } from '../../src/access/agent-store.ts';
import { type Agent, webhookSecretOf, withNewWebhookSecret } from '../../src/access/agent.ts';
import { addKey } from '../../src/access/key-store.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { randomId } from '../../src/secrets/tokens.ts';
import type { Api } from '../context.ts';
import { acpSettings, acpSettingsView, withAcpSettings } from './agent-acp.ts';
import { endOfOverlap, rotatedKey, rotateKey, rotation } from './rotation.ts';
import { type AdminRoute, found, noInput, pageOf, pageQuery, route, time, timeOf } from './route.ts';

const settings = z.strictObject({
  name: z.string().min(1).max(256),
  webhook_url: z.string().max(2048).nullish(),
  profile_url: z.string().max(2048).nullish(),
  disabled: z.boolean().optional(),
  ...acpSettings.shape,
});

export const agentRoutes: AdminRoute[] = [
  route({
    method: 'post',
    path: '/agents',
    summary: 'Register an agent. Its key is shown only in this answer.',
    input: settings,
    status: 201,
    async handle(api, { input }) {
      const agent = changed(
        api,
        { id: randomId('agt'), name: '', disabled: false, createdAt: Date.now() },
        input,
      );
      const key = randomId('ak');
      await api.database.transaction(async (sql) => {
        await saveAgent(sql, agent);
        await addKey(sql, agent.id, key);
      });
      return { ...viewOf(agent), key, webhook_secret: webhookSecretOf(agent, api.secret) };
    },
  }),
  route({
    method: 'patch',
    path: '/agents/:id',
    summary: 'Change, disable or enable an agent. Null removes a URL.',
    input: settings.partial(),
    handle: (api, { id, input }) =>
      api.database.transaction(async (sql) => {
        const agent = changed(api, found(await findAgent(sql, id), 'agent'), input);
        await saveAgent(sql, agent);
        return viewOf(agent);
      }),
  }),
  route({
    method: 'post',
    path: '/agents/:id/rotate_key',
    summary: 'Give an agent a new key. The earlier ones work until the overlap ends.',
    input: rotation,
    output: rotatedKey,
    handle: ({ database }, { id, input }) =>
      database.transaction(async (sql) =>
        rotateKey(sql, found(await findAgent(sql, id), 'agent').id, randomId('ak'), input),
      ),
  }),
  route({
    method: 'post',
    path: '/agents/:id/rotate_webhook_secret',
    summary:
      'Make a new webhook secret. The old one signs until the overlap ends, so have the agent accept both.',
    input: rotation,
    output: z.object({ webhook_secret: z.string(), overlap_ends_at: time }),
    handle: ({ database, secret }, { id, input }) =>
      database.transaction(async (sql) => {
        const from = endOfOverlap(input);
        const agent = withNewWebhookSecret(found(await findAgent(sql, id), 'agent'), from);
        if (agent.sealedWebhookSecret) {
          const message = 'This agent issues its own secret. Set the new one as its webhook_secret.';
          throw new HttpError(409, 'secret_is_the_agents', message);
        }
        await saveAgent(sql, agent);
        return { webhook_secret: webhookSecretOf(agent, secret, from), overlap_ends_at: timeOf(from) };
      }),
  }),
  route({
    method: 'get',
    path: '/agents/:id',
    summary: 'Read an agent.',
    input: noInput,
    handle: async ({ database }, { id }) => viewOf(found(await findAgent(database.read, id), 'agent')),
  }),
  route({
    method: 'get',
    path: '/agents',
    summary: 'List agents.',
    input: pageQuery,
    async handle({ database }, { input: { cursor, limit } }) {
      return pageOf((await listAgents(database.read, { after: cursor, limit })).map(viewOf), limit);
    },
  }),
];

function changed({ outbound, secret }: Api, agent: Agent, input: Partial<z.output<typeof settings>>): Agent {
  const urlIn = (field: 'webhook_url' | 'profile_url', before: string | undefined): string | undefined => {
    const url = input[field];
    const objection = typeof url === 'string' && outbound.objectionTo(url);
    if (objection) throw new HttpError(400, 'invalid', `$.${field}: ${objection}.`, { param: `$.${field}` });
    return url === undefined ? before : (url ?? undefined);
  };
  return {
    ...withAcpSettings(agent, input, secret),
    name: input.name ?? agent.name,
    disabled: input.disabled ?? agent.disabled,
    webhookUrl: urlIn('webhook_url', agent.webhookUrl),
    profileUrl: urlIn('profile_url', agent.profileUrl),
  };
}

function viewOf(agent: Agent): { id: string } & Record<string, unknown> {
  return {
    id: agent.id,
    name: agent.name,
    disabled: agent.disabled,
    webhook_url: agent.webhookUrl,
    profile_url: agent.profileUrl,
    ...acpSettingsView(agent),
    created_at: timeOf(agent.createdAt),
  };
}
