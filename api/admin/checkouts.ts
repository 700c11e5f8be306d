import { Readable } from 'node:stream';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { z } from 'zod';
import { type CheckoutListing, listCheckouts, searchCheckouts } from '../../src/checkout/listing-store.ts';
import { setbackText } from '../../src/checkout/setback-text.ts';
import { UserError } from '../../src/errors.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { checkoutIdOf, fetchHistory } from '../../src/inspection/histories.ts';
import { tellStory } from '../../src/inspection/story.ts';
import { checkoutWorkflowId, workflowUrl } from '../../src/temporal/names.ts';
import type { Api } from '../context.ts';
import { unavailable } from '../temporal-errors.ts';
import { purchaseView } from './order-view.ts';
import {
  type AdminRoute,
  Download,
  found,
  noInput,
  page,
  pageOf,
  pageQuery,
  route,
  time,
  timeOf,
} from './route.ts';

export const purchaseQuery = pageQuery.extend({
  q: z
    .string()
    .trim()
    .optional()
    .describe("A buyer's email address, or the id of a checkout, order or payment"),
  agent_id: z.string().optional(),
  protocol: z.string().optional().describe('Without a version, such as `acp`'),
});

export const listingShape = z.object({
  id: z.string(),
  status: z.string(),
  total: z.int(),
  agent_id: z.string(),
  protocol: z.string(),
  decline: z.string().optional(),
  order_id: z.string().optional(),
  created_at: time,
  updated_at: time,
});

export const timelineShape = z.object({
  standing: z.string(),
  cause: z.object({ code: z.string(), text: z.string() }).nullable(),
  steps: z.array(z.object({ at: time, kind: z.string(), text: z.string(), trouble: z.string().optional() })),
  workflow_url: z.string().optional().describe('In the Temporal Web UI, if its address is set'),
});

export const checkoutRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/checkouts',
    summary: 'List checkouts, open and closed, newest first. An open one can lag by two seconds.',
    input: purchaseQuery.extend({
      status: z
        .enum(['open', 'declined', 'paying', 'challenged', 'completed', 'canceled', 'expired'])
        .optional(),
    }),
    output: page(listingShape),
    async handle({ database: { read }, recorder, secret }, { input: { q, cursor, agent_id, ...rest } }) {
      await recorder.flush();
      const filter = { ...rest, agentId: agent_id, after: cursor };
      const listings = await (q ? searchCheckouts(read, secret, q, filter) : listCheckouts(read, filter));
      return pageOf(listings.map(listingView), filter.limit);
    },
  }),
  route({
    method: 'get',
    path: '/checkouts/:id',
    summary: "Read a checkout, open or closed, with the agent's intent trace and affiliate attribution.",
    input: noInput,
    async handle({ checkouts }, { id }) {
      const checkout = found(await checkouts.find(id), 'checkout');
      const { status, quote, setback, order } = checkout;
      return {
        id,
        status,
        order_id: order?.id,
        ...purchaseView(checkout),
        problems: quote.problems.map(({ text }) => text),
        setback: setback && setbackText(setback, quote),
        created_at: timeOf(checkout.createdAt),
        updated_at: timeOf(checkout.updatedAt),
        expires_at: timeOf(checkout.expiresAt),
      };
    },
  }),
  route({
    method: 'get',
    path: '/checkouts/:id/timeline',
    summary: "Tell what happened to a checkout and its order, from its workflows' histories.",
    input: noInput,
    output: timelineShape,
    handle: (api, { id }) =>
      fromHistory(api, id, async (checkoutId) => {
        const { client, codec, temporalUiUrl } = api;
        const { standing, cause, steps } = await tellStory(client, codec, checkoutId);
        const workflow_url =
          temporalUiUrl &&
          workflowUrl(temporalUiUrl, client.options.namespace, checkoutWorkflowId(checkoutId));
        return { standing, cause, steps, workflow_url };
      }),
  }),
  route({
    method: 'get',
    path: '/checkouts/:id/history',
    summary: "Download a checkout's workflow history for `evertill replay`. Its payloads stay encrypted.",
    input: noInput,
    output: 'application/json',
    handle: (api, { id }) =>
      fromHistory(api, id, async (checkoutId) => {
        const { workflowId, history } = await fetchHistory(api.client, checkoutWorkflowId(checkoutId));
        return new Download(`${workflowId}.json`, Readable.from([historyToJSON(history)]));
      }),
  }),
];

async function fromHistory<Result>(
  { database, client, shop }: Api,
  id: string,
  read: (checkoutId: string) => Promise<Result>,
): Promise<Result> {
  try {
    const checkoutId = await checkoutIdOf(database.read, id);
    return await client.withDeadline(Date.now() + shop.checkout.answerWithin, () => read(checkoutId));
  } catch (error) {
    throw error instanceof UserError ? new HttpError(404, 'not_found', error.message) : unavailable(error);
  }
}

function listingView(listing: CheckoutListing): z.output<typeof listingShape> {
  const { id, status, total, agent_id, protocol, version, decline, order_id } = listing;
  return {
    id,
    status,
    total,
    agent_id,
    protocol: `${protocol}/${version}`,
    decline: decline ?? undefined,
    order_id: order_id ?? undefined,
    created_at: timeOf(listing.created_at),
    updated_at: timeOf(listing.updated_at),
  };
}
