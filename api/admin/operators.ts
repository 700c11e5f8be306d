import { z } from 'zod';
import { listAuditEntries } from '../../src/access/audit-store.ts';
import { addKey, expireKeys } from '../../src/access/key-store.ts';
import { findOperator, listOperators, saveOperator } from '../../src/access/operator-store.ts';
import type { Operator } from '../../src/access/operator.ts';
import { SCOPES } from '../../src/access/scopes.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { randomId } from '../../src/secrets/tokens.ts';
import { rotatedKey, rotateKey, rotation } from './rotation.ts';
import { type AdminRoute, found, noInput, page, pageOf, pageQuery, route, time, timeOf } from './route.ts';

const settings = z.strictObject({
  name: z.string().min(1).max(256),
  scopes: z.array(z.enum(SCOPES)).min(1).max(SCOPES.length),
});

const operatorView = settings.extend({
  id: z.string(),
  created_at: time.optional(),
  revoked_at: time.optional(),
});

const auditView = z.object({
  id: z.string(),
  at: time,
  operator: z
    .object({ id: z.string(), name: z.string() })
    .optional()
    .describe('Absent if the key was unknown'),
  action: z.string(),
  target: z.string().optional(),
  fields: z
    .record(z.string(), z.union([z.number(), z.boolean(), z.null()]))
    .optional()
    .describe('The fields sent. Only numbers and booleans keep their values'),
  outcome: z.enum(['started', 'done', 'refused', 'failed']),
  code: z.string().optional(),
});

export const operatorRoutes: AdminRoute[] = [
  route({
    method: 'post',
    path: '/operators',
    summary: 'Make a key with the given scopes, for a person or a system. It is shown only in this answer.',
    input: settings,
    output: operatorView.extend({ key: z.string() }),
    status: 201,
    async handle({ database }, { input }) {
      const operator = { ...input, id: randomId('op'), createdAt: Date.now() };
      const key = randomId('ok');
      await database.transaction(async (sql) => {
        await saveOperator(sql, operator);
        await addKey(sql, operator.id, key);
      });
      return { ...viewOf(operator), key };
    },
  }),
  route({
    method: 'get',
    path: '/operators',
    summary: 'List operators, revoked ones included.',
    input: pageQuery,
    output: page(operatorView),
    async handle({ database }, { input: { cursor, limit } }) {
      return pageOf((await listOperators(database.read, { after: cursor, limit })).map(viewOf), limit);
    },
  }),
  route({
    method: 'post',
    path: '/operators/:id/rotate_key',
    summary: 'Give an operator a new key. The earlier ones work until the overlap ends.',
    input: rotation,
    output: rotatedKey,
    handle: ({ database }, { id, input }) =>
      database.transaction(async (sql) => {
        if (found(await findOperator(sql, id), 'operator').revokedAt) {
          throw new HttpError(409, 'revoked', 'This operator has been revoked. Make a new one.');
        }
        return rotateKey(sql, id, randomId('ok'), input);
      }),
  }),
  route({
    method: 'post',
    path: '/operators/:id/revoke',
    summary: "End all of an operator's keys now.",
    input: noInput,
    output: operatorView,
    handle: ({ database }, { id }) =>
      database.transaction(async (sql) => {
        const operator = { revokedAt: Date.now(), ...found(await findOperator(sql, id), 'operator') };
        await saveOperator(sql, operator);
        await expireKeys(sql, id, 0);
        return viewOf(operator);
      }),
  }),
  route({
    method: 'get',
    path: '/audit_log',
    summary: 'List admin writes, refused ones included, newest first.',
    scope: 'audit:read',
    input: pageQuery.extend({
      cursor: z.coerce.number().int().min(1).optional(),
      operator_id: z.string().optional(),
      target: z.string().optional(),
    }),
    output: page(auditView),
    async handle({ database }, { input: { cursor: before, operator_id: operatorId, target, limit } }) {
      const entries = await listAuditEntries(database.read, { before, operatorId, target, limit });
      return pageOf(
        entries.map(({ position, at, ...entry }) => ({ id: String(position), at: timeOf(at), ...entry })),
        limit,
      );
    },
  }),
];

function viewOf({ id, name, scopes, createdAt, revokedAt }: Operator): z.output<typeof operatorView> {
  return { id, name, scopes, created_at: timeOf(createdAt), revoked_at: timeOf(revokedAt) };
}
