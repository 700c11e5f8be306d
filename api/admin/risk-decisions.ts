import { z } from 'zod';
import { UserError } from '../../src/errors.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { reportIncident } from '../../src/inspection/incident.ts';
import { sum } from '../../src/money/arithmetic.ts';
import { listHeldOrders } from '../../src/orders/order-store.ts';
import { type Decision, ruleOn } from '../../src/risk/decision.ts';
import { explainDecision } from '../../src/risk/explanation.ts';
import { scoreOf } from '../../src/risk/observations.ts';
import { ACTIONS } from '../../src/risk/policy.ts';
import {
  countDecisions,
  findDecision,
  findDecisions,
  listDecisions,
} from '../../src/risk/stores/decision-store.ts';
import type { Api } from '../context.ts';
import { requirePolicy } from './risk-policies.ts';
import { action, decisionShape, decisionView, incidentShape, incidentView } from './risk-views.ts';
import { type AdminRoute, found, noInput, page, pageOf, pageQuery, route, time, timeOf } from './route.ts';

const counts = z.record(z.string(), z.int());

export const decisionRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/risk/decisions',
    summary:
      "List decisions. `order=oldest` gives them as they were made, for playback, and so does one checkout's.",
    input: pageQuery.extend({
      order: z.enum(['newest', 'oldest']).default('newest'),
      decision: action.optional(),
      checkout_session_id: z.string().optional(),
    }),
    output: page(decisionShape),
    async handle({ database: { read } }, { input }) {
      const { cursor: after, limit, order, decision: action, checkout_session_id: checkoutId } = input;
      if (checkoutId === undefined)
        return pageOf((await listDecisions(read, { after, limit, order, action })).map(decisionView), limit);
      const own = (await findDecisions(read, checkoutId)).filter(
        (each) => each.action === (action ?? each.action),
      );
      return pageOf(own.map(decisionView), Infinity);
    },
  }),
  route({
    method: 'get',
    path: '/risk/decision_counts',
    summary: 'Count the stored decisions, by stage and action.',
    input: noInput,
    output: z.object({ payment: counts, card: counts, event: counts }),
    async handle({ database }) {
      const rows = await countDecisions(database.read);
      const at = (wanted: Decision['stage']): z.output<typeof counts> =>
        Object.fromEntries(
          ACTIONS.map((name) => [
            name,
            sum(rows, ({ stage, action, decisions }) =>
              stage === wanted && action === name ? decisions : 0,
            ),
          ]),
        );
      return { payment: at('payment'), card: at('card'), event: at('event') };
    },
  }),
  route({
    method: 'get',
    path: '/risk/decisions/:id',
    summary: 'Read a decision, with its graph, top drivers and envelope.',
    input: noInput,
    output: decisionShape,
    handle: async (api, { id }) => decisionView(await requireDecision(api, id)),
  }),
  route({
    method: 'get',
    path: '/risk/decisions/:id/what_if',
    summary: 'Decide again by the same version, without some observations. Nothing is stored.',
    input: z.strictObject({ without: z.string().describe('Names of observations, separated by commas') }),
    output: z.object({ decision: action, rule: z.string(), fraud: z.number() }),
    async handle(api, { id, input }) {
      const decision = await requireDecision(api, id);
      const names = input.without.split(',');
      for (const name of names)
        found(
          decision.observations.find((each) => each.name === name),
          'observation in this decision',
        );
      const observations = decision.observations.filter(({ name }) => !names.includes(name));
      const policy = await requirePolicy(api.database.read, api, decision.policy, decision.version);
      const { action, rule } = ruleOn(policy, { ...decision, observations }, api.shop.currency);
      return { decision: action, rule, fraud: scoreOf('fraud', observations) };
    },
  }),
  route({
    method: 'post',
    path: '/risk/decisions/:id/explain',
    summary: 'Put a decision into words, by a model if the shop has one. The decision stays as it is.',
    input: noInput,
    output: decisionShape,
    handle: async (api, { id }) => decisionView(await explainDecision(api, await requireDecision(api, id))),
  }),
  route({
    method: 'get',
    path: '/risk/reviews',
    summary: 'List the held orders, longest waiting first. Decide with /orders/{id}/approve or /reject.',
    input: pageQuery,
    output: page(
      z.object({
        id: z.string().describe("The order's"),
        checkout_session_id: z.string(),
        total: z.int(),
        currency: z.string(),
        held_at: time,
        until: time.optional(),
        decision: decisionShape.optional(),
      }),
    ),
    async handle({ database: { read } }, { input: { cursor: after, limit } }) {
      const reviews = (await listHeldOrders(read, { after, limit })).map(
        async ({ id, checkout, createdAt, review }) => {
          const decision = await findDecision(read, review?.decisionId ?? '');
          return {
            id,
            checkout_session_id: checkout.id,
            total: checkout.quote.totals.total,
            currency: checkout.quote.currency,
            held_at: timeOf(createdAt),
            until: timeOf(review?.until),
            decision: decision && decisionView(decision),
          };
        },
      );
      return pageOf(await Promise.all(reviews), limit);
    },
  }),
  route({
    method: 'get',
    path: '/risk/incidents/:id',
    summary: 'Report on a checkout or an order from its history, as `evertill explain` does.',
    input: noInput,
    output: incidentShape,
    handle: ({ database, client, codec }, { id }) =>
      reportIncident(database.read, client, codec, id).then(incidentView, (error: unknown) => {
        throw error instanceof UserError ? new HttpError(404, 'not_found', error.message) : error;
      }),
  }),
];

async function requireDecision({ database }: Api, id: string): Promise<Decision> {
  return found(await findDecision(database.read, id), 'decision');
}
