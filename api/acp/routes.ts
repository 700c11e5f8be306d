import Router, { type RouterContext, type RouterMiddleware } from '@koa/router';
import { readBytes, readJson } from '../../src/http/body.ts';
import { HttpError } from '../../src/http/http-error.ts';
import { authenticateAgent } from '../authentication.ts';
import type { Api } from '../context.ts';
import { writingErrors } from '../errors.ts';
import { idempotencyKeyIn } from '../idempotency-key.ts';
import { cartOperations } from './carts.ts';
import { discoveryOf } from './discovery.ts';
import { acpError, negotiate } from './errors.ts';
import { type AcpCall, type Answer, type Operation, Sessions } from './sessions.ts';
import { checkSignature } from './signature.ts';
import type { Version } from './versions.ts';

type Feature = (version: Version) => boolean;

export function acpRouter(api: Api): Router {
  const sessions = new Sessions(api);
  const carts = cartOperations(api.carts, sessions.requests);

  const serve =
    (run: (call: AcpCall) => Promise<Answer>, feature?: Feature): RouterMiddleware =>
    async (ctx) => {
      const { status, body, replayed } = await run(await admit(api, ctx, feature));
      if (replayed) ctx.set('Idempotent-Replayed', 'true');
      ctx.status = status;
      ctx.body = body;
    };
  const session = (operation: Operation): RouterMiddleware => serve((call) => sessions.run(operation, call));
  const cart = (operation: keyof typeof carts): RouterMiddleware =>
    serve(carts[operation], (version) => version.hasCarts);
  const errors = writingErrors(acpError);

  return new Router()
    .post('/checkout_sessions', errors, session('create'))
    .get('/checkout_sessions/:id', errors, session('get'))
    .post('/checkout_sessions/:id', errors, session('update'))
    .post('/checkout_sessions/:id/complete', errors, session('complete'))
    .post('/checkout_sessions/:id/cancel', errors, session('cancel'))
    .post('/carts', errors, cart('create'))
    .get('/carts/:id', errors, cart('get'))
    .put('/carts/:id', errors, cart('replace'))
    .post('/carts/:id/cancel', errors, cart('cancel'))
    .get('/.well-known/acp.json', (ctx) => {
      ctx.set('Cache-Control', 'public, max-age=3600');
      ctx.body = discoveryOf(api.shop);
    });
}

async function admit(api: Api, ctx: RouterContext, feature?: Feature): Promise<AcpCall> {
  const key = idempotencyKeyIn(ctx);
  const agent = await authenticateAgent(api, ctx);
  const version = negotiate(ctx.get('API-Version'), agent, 'API-Version', feature);
  const input = await readJson(ctx);
  const signed = { signature: ctx.get('Signature'), timestamp: ctx.get('Timestamp') };
  checkSignature(agent, api.secret, { ...signed, input, bytes: await readBytes(ctx) });
  if (!key && ctx.method === 'POST' && version.idempotency.isKeyRequired) {
    const message = `ACP ${version.name} needs an Idempotency-Key on every POST.`;
    throw new HttpError(400, 'idempotency_key_required', message, { param: 'Idempotency-Key' });
  }
  return { ctx, agent, version, id: ctx.params.id ?? '', input, key };
}
