import Router, { type RouterContext } from '@koa/router';
import type { z } from 'zod';
import type { Checkout } from '../../src/checkout/checkout.ts';
import { readJson, validate } from '../../src/http/body.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { authenticateAgent } from '../authentication.ts';
import type { CheckoutRef, Idempotency, Result } from '../checkouts.ts';
import type { Api } from '../context.ts';
import { idempotencyKeyIn } from '../idempotency-key.ts';
import { cancelRequest, completeRequest, createRequest, updateRequest } from './requests.ts';
import { checkoutIn, notFound, type Operation } from './results.ts';
import { sessionOf } from './session.ts';

const VERSIONS = ['2026-01-16'];

type Target = CheckoutRef & { version: string };

export function acpRouter(api: Api): Router {
  const { checkouts, shop } = api;

  async function targetOf(ctx: RouterContext): Promise<Target> {
    const agent = await authenticateAgent(api, ctx);
    return { id: ctx.params.id ?? '', caller: agent.id, version: versionIn(ctx) };
  }

  function answer(ctx: RouterContext, checkout: Checkout): void {
    ctx.state.checkoutId = checkout.id;
    ctx.body = sessionOf(checkout, shop, {
      accept_header: ctx.get('Accept') || '*/*',
      ip_address: ctx.ip,
      language: ctx.get('Accept-Language').split(/[,;]/)[0] || 'en',
      user_agent: ctx.get('User-Agent') || 'unknown',
    });
  }

  function write<Command>(
    operation: Operation,
    schema: z.ZodType<Command>,
    send: (target: Target, command: Command, idempotency: Idempotency) => Promise<Result>,
  ): (ctx: RouterContext) => Promise<void> {
    return async (ctx) => {
      const target = await targetOf(ctx);
      const key = idempotencyKeyIn(ctx);
      const input = await readJson(ctx);
      const result = await send(target, validate(schema, input), { key, input });
      if ('replayed' in result && result.replayed) ctx.set('Idempotent-Replayed', 'true');
      answer(ctx, checkoutIn(result, operation));
      if (operation === 'create') ctx.status = 201;
    };
  }

  return new Router({ prefix: '/checkout_sessions' })
    .post(
      '/',
      write('create', createRequest, ({ caller, version }, request, idempotency) =>
        checkouts.create({ caller, protocol: 'acp', version }, request, idempotency),
      ),
    )
    .post('/:id', write('update', updateRequest, checkouts.update.bind(checkouts)))
    .post('/:id/complete', write('complete', completeRequest, checkouts.complete.bind(checkouts)))
    .post('/:id/cancel', write('cancel', cancelRequest, checkouts.cancel.bind(checkouts)))
    .get('/:id', async (ctx) => {
      const checkout = await checkouts.get(await targetOf(ctx));
      if (!checkout) throw notFound();
      answer(ctx, checkout);
    });
}

function versionIn(ctx: RouterContext): string {
  const version = ctx.get('API-Version');
  if (VERSIONS.includes(version)) return version;
  const code = version ? 'unsupported_api_version' : 'missing_api_version';
  throw new HttpError(400, code, `Send API-Version with one of: ${VERSIONS.join(', ')}.`, {
    param: 'API-Version',
  });
}
