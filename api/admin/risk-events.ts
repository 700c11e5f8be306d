import { z } from 'zod';
import { HttpError } from '../../src/http/http-error.ts';
import { EVENT_TYPES } from '../../src/risk/facts.ts';
import { receiveEvent, retractEvent } from '../../src/risk/intake.ts';
import { bestStockedItem, SCENARIOS, Simulator } from '../../src/risk/simulator.ts';
import { findEvent, findEvents, listEvents } from '../../src/risk/stores/event-store.ts';
import { eventShape, eventView } from './risk-views.ts';
import { type AdminRoute, found, noInput, page, pageOf, pageQuery, route } from './route.ts';

const type = z.enum(EVENT_TYPES);
const text = z.string().min(1).max(256);

export const riskEventRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/risk/events',
    summary: "List events, newest first, or one checkout's in order.",
    input: pageQuery.extend({ type: type.optional(), checkout_session_id: z.string().optional() }),
    output: page(eventShape),
    async handle(
      { database: { read } },
      { input: { cursor: after, limit, type, checkout_session_id: checkoutId } },
    ) {
      if (checkoutId === undefined)
        return pageOf((await listEvents(read, { after, limit, type })).map(eventView), limit);
      const own = (await findEvents(read, checkoutId)).filter((event) => event.type === (type ?? event.type));
      return pageOf(own.map(eventView), Infinity);
    },
  }),
  route({
    method: 'get',
    path: '/risk/events/:id',
    summary: 'Read an event, with what was done about it.',
    input: noInput,
    output: eventShape,
    handle: async ({ database }, { id }) => eventView(found(await findEvent(database.read, id), 'event')),
  }),
  route({
    method: 'post',
    path: '/risk/events',
    summary: 'Report an event about a checkout or a buyer. The same key again is the same event.',
    input: z
      .strictObject({
        key: text.describe('Your own id for the event'),
        type,
        checkout_session_id: text.optional(),
        email: z.email().max(256).optional(),
        amount: z.int().min(0).optional(),
        fraud_score: z.number().min(0).max(1).optional(),
      })
      .refine((body) => body.checkout_session_id ?? body.email, 'Give checkout_session_id or email'),
    output: eventShape.extend({ duplicate: z.boolean() }),
    status: 202,
    async handle(api, { input: { checkout_session_id: id, fraud_score: fraudScore, ...report } }) {
      const checkout = id === undefined ? undefined : found(await api.checkouts.find(id), 'checkout');
      const { event, isRepeat } = await receiveEvent(api, {
        ...report,
        source: 'admin',
        checkout,
        fraudScore,
      });
      return { ...eventView(event), duplicate: isRepeat };
    },
  }),
  route({
    method: 'post',
    path: '/risk/events/:id/retract',
    summary: 'Take back a mistaken report, so that it counts against nobody.',
    input: noInput,
    output: eventShape,
    handle: ({ database }, { id }) =>
      database.transaction(async (sql) =>
        eventView(await retractEvent(sql, found(await findEvent(sql, id), 'event'))),
      ),
  }),
  route({
    method: 'post',
    path: '/risk/simulations',
    summary:
      'Send made-up buyers through the shop, and wait for them. Only under `dev`, with the sandbox PSP.',
    input: z.strictObject({
      scenario: z.enum(SCENARIOS),
      count: z.int().min(1).max(1000).default(1),
      item: text.optional().describe('What they buy. Without it, the best-stocked item'),
      address: z.strictObject({ country: text, state: text, postal_code: text }).partial().optional(),
    }),
    output: z.object({
      data: z.array(
        z.object({
          visit: z.enum(SCENARIOS),
          outcome: z.string(),
          checkout_session_id: z.string().optional(),
        }),
      ),
    }),
    async handle(api, { input }) {
      const { devBuyer, provider, database, checkouts } = api;
      if (!devBuyer || provider.id !== 'sandbox')
        throw new HttpError(404, 'not_found', 'The simulator runs only under `dev`, with the sandbox PSP.');
      const item = input.item ?? found(await bestStockedItem(database.read), 'item in stock');
      const outcomes = await new Simulator(api, devBuyer, (id) => checkouts.find(id), {
        ...input,
        item,
      }).simulate();
      return {
        data: outcomes.map(({ checkoutId, ...rest }) => ({ ...rest, checkout_session_id: checkoutId })),
      };
    },
  }),
];
