import { z } from 'zod';
import { findAgent } from '../../src/access/agent-store.ts';
import { deletePush, doubtEntries, findPush, findRefusals, savePush } from '../../src/feeds/push-store.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { seal } from '../../src/secrets/sealing.ts';
import { randomId } from '../../src/secrets/tokens.ts';
import { feedPushStart } from '../../workflows/messages.ts';
import type { Api } from '../context.ts';
import { type AdminRoute, found, noInput, route, timeOf } from './route.ts';
import { wake } from './wake.ts';

const REFUSALS_SHOWN = 100;

const settings = z.strictObject({
  url: z.string().max(2048).describe("The base URL of the agent's feed API, without /feeds"),
  token: z.string().regex(/^[!-~]{1,4096}$/, 'Give the Bearer token that the agent issued'),
  feed_id: z.string().min(1).max(256).optional().describe('Without it, a feed is created at the agent'),
  interval_seconds: z.int().min(1).max(86_400).default(300),
});

export const feedRoutes: AdminRoute[] = [
  route({
    method: 'put',
    path: '/agents/:id/feed',
    summary: "Push the whole catalog to an agent's feed API, and from then on its changes.",
    input: settings,
    async handle(api, { id, input }) {
      const objection = api.outbound.objectionTo(input.url);
      if (objection) throw new HttpError(400, 'invalid', `$.url: ${objection}.`, { param: '$.url' });
      const url = input.url.replace(/\/$/, '');
      await api.database.transaction(async (sql) => {
        found(await findAgent(sql, id), 'agent');
        const before = await findPush(sql, id);
        const feedId = input.feed_id ?? (before?.url === url ? before.feedId : undefined);
        // The same feed still holds the products that it was sent, and some may need withdrawing.
        await (before?.url === url && before.feedId === feedId ? doubtEntries : deletePush)(sql, id);
        await savePush(sql, {
          agentId: id,
          setupId: randomId('feed'),
          url,
          feedId,
          sealedToken: seal(api.secret, input.token),
          intervalMs: input.interval_seconds * 1000,
          failures: 0,
        });
      });
      await wake(api, feedPushStart(id));
      return viewOf(api, id);
    },
  }),
  route({
    method: 'get',
    path: '/agents/:id/feed',
    summary: "Read how the push to an agent's feed is going.",
    input: noInput,
    handle: (api, { id }) => viewOf(api, id),
  }),
  route({
    method: 'delete',
    path: '/agents/:id/feed',
    summary: "Stop pushing to an agent's feed. What the agent already has stays there.",
    input: noInput,
    async handle(api, { id }) {
      const view = await viewOf(api, id);
      await api.database.transaction((sql) => deletePush(sql, id));
      await wake(api, feedPushStart(id));
      return view;
    },
  }),
];

async function viewOf({ database }: Api, agentId: string): Promise<object> {
  const push = found(await findPush(database.read, agentId), 'feed');
  return {
    url: push.url,
    feed_id: push.feedId,
    interval_seconds: push.intervalMs / 1000,
    synced_at: timeOf(push.syncedAt),
    error: push.error,
    refused: await findRefusals(database.read, agentId, REFUSALS_SHOWN),
  };
}
