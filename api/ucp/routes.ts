import Router, { type RouterMiddleware } from '@koa/router';
import type { Context, Middleware } from 'koa';
import { z } from 'zod';
import { readJson, validate } from '../../src/http/body.ts';
import { PROFILE_MAX_AGE_MS } from '../../src/signing/signing-keys.ts';
import { agentCardOf } from '../a2a/agent-card.ts';
import { a2aEndpoint } from '../a2a/endpoint.ts';
import type { Api } from '../context.ts';
import { writingErrors } from '../errors.ts';
import { idempotencyKeyIn } from '../idempotency-key.ts';
import { ucpMcpEndpoint } from '../mcp/ucp.ts';
import { Admission } from './admission.ts';
import { pathOf, PROFILE_PATH, profileOf } from './discovery.ts';
import { answerIn, answeringVersion, errorBodyOf } from './errors.ts';
import { type Operation, perform } from './operation.ts';
import { operationsIn } from './operations.ts';
import { HANDLER_CONFIG_SCHEMA, HANDLER_PATH, handlerSpecOf } from './payment-handler.ts';
import { type Version, versionNamed, VERSIONS } from './versions.ts';

const withId = z.object({ id: z.string() });

export function ucpRouter(api: Api): Router {
  const { shop, signingKeys } = api;
  const admission = new Admission(api);
  const router = new Router();
  const restErrors = writingErrors((error, ctx) => errorBodyOf(error, answeringVersion(ctx)));

  function publish(path: string, documentOf: () => unknown): void {
    router.get(path, async (ctx) => {
      ctx.body = await documentOf();
      ctx.set('Cache-Control', `public, max-age=${PROFILE_MAX_AGE_MS / 1000}`);
      ctx.set('Access-Control-Allow-Origin', '*');
    });
  }

  function rest(operation: Operation, version: Version): RouterMiddleware {
    return async (ctx) => {
      const visitor = await admission.admit(ctx, version);
      const request = { id: ctx.params.id, key: idempotencyKeyIn(ctx), body: await readJson(ctx) };
      if (ctx.method === 'PUT' && visitor.version.idInUpdate) validate(withId, request.body);
      const { status = 200, body, checkoutId } = await perform(api, visitor, operation, request);
      ctx.state.checkoutId = checkoutId;
      ctx.status = status;
      ctx.body = body;
    };
  }

  const root = versionNamed(shop.ucp.version);
  publish(PROFILE_PATH, async () => profileOf(shop, root, await signingKeys.published(), true));
  publish('/.well-known/agent-card.json', () => agentCardOf(shop, root));
  publish(HANDLER_PATH, () => handlerSpecOf(shop));
  publish(`${HANDLER_PATH}/config.json`, () => HANDLER_CONFIG_SCHEMA);

  for (const version of VERSIONS) {
    const base = pathOf(version);
    const inVersion: Middleware = (ctx, next) => {
      answerIn(ctx, version);
      return next();
    };
    publish(`${PROFILE_PATH}/${version.name}`, async () =>
      profileOf(shop, version, await signingKeys.published(), false),
    );
    publish(`${base}/agent-card.json`, () => agentCardOf(shop, version));
    router.all(
      `${base}/mcp`,
      inVersion,
      builtOnFirstUse(() => ucpMcpEndpoint(api, admission, version)),
    );
    router.post(`${base}/a2a`, inVersion, a2aEndpoint(api, admission, version));
    for (const operation of operationsIn(version)) {
      const [method, path] = operation.route;
      router[method](base + path, inVersion, restErrors, rest(operation, version));
    }
  }
  return router;
}

function builtOnFirstUse(build: () => (ctx: Context) => Promise<void>): Middleware {
  let handle: ReturnType<typeof build> | undefined;
  return (ctx) => (handle ??= build())(ctx);
}
