import { z } from 'zod';
import { agentNamed, AGENTS } from '../../src/agents/registry.ts';
import { openTrace } from '../../src/agents/runs/loop.ts';
import { requestFor, runHere } from '../../src/agents/runs/run-here.ts';
import type { Decision } from '../../src/agents/runs/run.ts';
import { budgetSchema } from '../../src/agents/settings.ts';
import { findTrace, listAuditEntries, listTraces, sumTallies } from '../../src/agents/traces/trace-store.ts';
import { hasEnded, RUN_STATUSES, type Trace } from '../../src/agents/traces/trace.ts';
import { duration } from '../../src/config/fields.ts';
import { validate } from '../../src/http/body.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { deriveId, fingerprint, randomId } from '../../src/secrets/tokens.ts';
import type { Api } from '../context.ts';
import { unavailable } from '../temporal-errors.ts';
import { type AdminRoute, found, noInput, page, pageOf, pageQuery, route } from './route.ts';
import {
  runShape,
  type RunView,
  runView,
  tallyShape,
  tallyView,
  toolCallShape,
  toolCallView,
} from './run-view.ts';

const someBudget = budgetSchema.partial().optional();

export const runRoutes: AdminRoute[] = [
  route({
    method: 'post',
    path: '/runs',
    summary:
      "Start a run of one of the shop's agents. Without a model it has ended by the time of the answer.",
    input: z.strictObject({
      agent: z.enum(AGENTS.map(({ name }) => name)).default('research'),
      objective: z.string().trim().min(1).max(2000),
      input: z.record(z.string(), z.unknown()).default({}),
      budget: someBudget,
    }),
    output: runShape,
    status: 201,
    async handle(api, { input: body, idempotencyKey: key }) {
      const agent = agentNamed(body.agent);
      const { input } = validate(z.object({ input: agent.input }), body);
      const request = requestFor(api, agent.name, input, {
        id: key ? deriveId(api.secret, 'run', key, fingerprint(api.secret, body)) : randomId('run'),
        objective: body.objective,
        budget: { ...api.shop.agents.budget, ...body.budget },
        usesModel: api.models.modelFor(agent.name) !== undefined,
        isUnattended: false,
      });
      if (request.usesModel) {
        await api.runs.start(request).catch(rethrowUnavailable);
        // The workflow may have written more by now.
        await api.database.transaction(async (sql) => {
          if (!(await findTrace(sql, request.id))) await api.traces.save(sql, openTrace(request));
        });
      } else await runHere(api, agent, input, request);
      return runView(await runOf(api, request.id));
    },
  }),
  route({
    method: 'get',
    path: '/runs',
    summary: "List the agents' runs with their traces, newest first.",
    input: pageQuery.extend({
      agent: z.string().optional(),
      status: z.enum(RUN_STATUSES).optional(),
      subject: z.string().optional(),
    }),
    output: page(runShape),
    async handle({ database, traces }, { input: { cursor, ...filter } }) {
      await traces.flush();
      return pageOf(
        (await listTraces(database.read, { ...filter, after: cursor })).map(runView),
        filter.limit,
      );
    },
  }),
  route({
    method: 'get',
    path: '/runs/:id',
    summary: 'Read a run and its trace.',
    input: noInput,
    output: runShape,
    handle: async (api, { id }) => runView(await runOf(api, id)),
  }),
  route({
    method: 'post',
    path: '/runs/:id/resume',
    summary:
      "Let an escalated run go on. The budget is added to its own; what is left out is the shop's default.",
    input: z.strictObject({ budget: someBudget }),
    output: runShape,
    status: 202,
    async handle(api, { id, input }) {
      const run = await runOf(api, id);
      if (run.status !== 'escalated')
        throw new HttpError(
          409,
          'run_not_escalated',
          `Only an escalated run resumes. This one is ${run.status}.`,
        );
      return decide(api, run, { kind: 'resume', more: { ...api.shop.agents.budget, ...input.budget } });
    },
  }),
  route({
    method: 'post',
    path: '/runs/:id/cancel',
    summary: 'End a run without a result.',
    input: noInput,
    output: runShape,
    status: 202,
    async handle(api, { id }) {
      const run = await runOf(api, id);
      return run.status === 'canceled' ? runView(run) : decide(api, run, { kind: 'end' });
    },
  }),
  route({
    method: 'get',
    path: '/run-totals',
    summary: 'Count runs, tokens and cost by agent and outcome. A fallback is an outcome of its own.',
    input: z.strictObject({ window: duration.prefault('24h') }),
    output: z.object({ data: z.array(tallyShape) }),
    async handle({ database, traces }, { input }) {
      await traces.flush();
      return { data: (await sumTallies(database.read, Date.now() - input.window)).map(tallyView) };
    },
  }),
  route({
    method: 'get',
    path: '/tool-calls',
    summary: 'Read the audit log of tool calls, newest first.',
    input: pageQuery,
    output: page(toolCallShape),
    async handle({ database, traces }, { input: { cursor, limit } }) {
      await traces.flush();
      return pageOf(
        (await listAuditEntries(database.read, { after: cursor, limit })).map(toolCallView),
        limit,
      );
    },
  }),
];

async function runOf({ database, traces }: Api, id: string): Promise<Trace> {
  await traces.flush();
  return found(await findTrace(database.read, id), 'run');
}

async function decide(api: Api, run: Trace, decision: Decision): Promise<RunView> {
  if (hasEnded(run) || !(await api.runs.decide(run.id, decision).catch(rethrowUnavailable)))
    throw new HttpError(409, 'run_ended', 'This run has already ended.');
  return runView(run);
}

function rethrowUnavailable(error: unknown): never {
  throw unavailable(error);
}
