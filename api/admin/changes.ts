import { z } from 'zod';
import type { Operator } from '../../src/access/operator.ts';
import { ToolRefusal } from '../../src/agents/tools/tool.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { AlreadyDecided, StaleChange } from '../../src/merchant/backend.ts';
import { GuardrailBreach } from '../../src/merchant/guardrails.ts';
import { changeSchema, type StagedChange } from '../../src/merchant/records.ts';
import { requireScope } from '../authentication.ts';
import type { Api } from '../context.ts';
import { type AdminRoute, found, noInput, page, pageOf, pageQuery, route } from './route.ts';

const REFUSALS = [
  [StaleChange, 'change_stale'],
  [AlreadyDecided, 'change_decided'],
  [GuardrailBreach, 'guardrail_breach'],
  [ToolRefusal, 'change_refused'],
] as const;

export const changeRoutes: AdminRoute[] = [
  route({
    method: 'get',
    path: '/changes',
    summary:
      'List the staged changes that wait for approval, oldest first, or the decided ones, newest first. Amounts are text in major units.',
    input: pageQuery.extend({ status: z.enum(['staged', 'decided']).default('staged') }),
    output: page(changeSchema),
    async handle({ merchant }, { input: { status, cursor, limit }, operator }) {
      const [session, range] = [merchant.sessionOf(operator), { after: cursor, limit }];
      const changes = await (status === 'staged'
        ? merchant.backend.getPendingChanges(session, range)
        : merchant.backend.getDecidedChanges?.(session, range));
      return pageOf((changes ?? []).map(viewOf), limit);
    },
  }),
  route({
    method: 'get',
    path: '/changes/:id',
    summary: 'Read a change, with the before and after of each item.',
    input: noInput,
    output: changeSchema,
    handle: async (api, { id, operator }) => viewOf(await changeOf(api, operator, id)),
  }),
  route({
    method: 'post',
    path: '/changes/:id/approve',
    summary:
      'Apply a staged change, once however often this is sent. One that pauses or activates also needs controls:write. A stale one is refused, and stays staged.',
    scope: 'catalog:write',
    input: noInput,
    output: changeSchema,
    async handle(api, { id, operator }) {
      const change = await changeOf(api, operator, id);
      if (change.items.some(({ field }) => field === 'status')) requireScope(operator, 'controls:write');
      return viewOf(await api.merchant.approve(api.merchant.sessionOf(operator), change).catch(asConflict));
    },
  }),
  route({
    method: 'post',
    path: '/changes/:id/reject',
    summary: 'Discard a staged change.',
    input: noInput,
    output: changeSchema,
    async handle(api, { id, operator }) {
      await changeOf(api, operator, id);
      return viewOf(
        await api.merchant.backend.discardChange(api.merchant.sessionOf(operator), id).catch(asConflict),
      );
    },
  }),
];

async function changeOf({ merchant }: Api, operator: Operator, id: string): Promise<StagedChange> {
  return found(await merchant.backend.getChange(merchant.sessionOf(operator), id), 'change');
}

function viewOf(change: StagedChange): z.output<typeof changeSchema> {
  return changeSchema.parse(change);
}

function asConflict(error: Error): never {
  const [, code] = REFUSALS.find(([kind]) => error instanceof kind) ?? [];
  throw code ? new HttpError(409, code, error.message) : error;
}
