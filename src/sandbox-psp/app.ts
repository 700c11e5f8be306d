import Router, { type RouterMiddleware } from '@koa/router';
import Koa from 'koa';
import type { Logger } from 'pino';
import { openSqlite } from '../db/sqlite.ts';
import { readJson } from '../http/body.ts';
import { HttpError } from '../http/http-error.ts';
import { secretsMatch } from '../secrets/tokens.ts';
import { authenticateIntent, createIntent } from './authorize.ts';
import { createCardPage, showCardPage, takeCard } from './card-page.ts';
import { answerChallenge, showChallenge } from './challenge-page.ts';
import { delegatePayment } from './delegate-payment.ts';
import { EventSender } from './events.ts';
import { Faults } from './faults.ts';
import { listIntents, requireEntry } from './look-ups.ts';
import { isFromDashboard, moveIntent, MOVES } from './moves.ts';
import type { Sandbox } from './sandbox.ts';
import { sandboxSchema } from './schema.ts';

export interface SandboxPspOptions {
  databaseFile: string;
  key: string;
  merchantId: string;
  publicUrl: string;
  eventsUrl?: string;
  log: Logger;
}

export interface SandboxPsp {
  app: Koa;
  /** Call this before closing the listener, which would wait for the connections that lost replies hold open. */
  close(): Promise<void>;
}

export async function openSandboxPsp(options: SandboxPspOptions): Promise<SandboxPsp> {
  const { key, merchantId, publicUrl, log } = options;
  const database = await openSqlite(options.databaseFile, [sandboxSchema]);
  const faults = await Faults.load(database);
  const events = new EventSender({ ...options, database });

  const app = new Koa();
  app
    .use(flatErrors(log))
    .use(routes({ database, key, merchantId, publicUrl, events }, faults).routes())
    .use(() => {
      throw new HttpError(404, 'not_found', 'No such route.');
    });
  app.on('error', (error: unknown) => log.debug({ err: error }, 'A connection to the sandbox PSP failed'));

  return {
    app,
    close: async () => {
      faults.close();
      await events.close();
      await database.close();
    },
  };
}

function routes(sandbox: Sandbox, faults: Faults): Router {
  const { read } = sandbox.database;
  const router = new Router();
  const keyed = requireKey(sandbox.key);

  router.get('/healthz', (ctx) => void (ctx.body = { status: 'ok' }));
  router.get('/cards/:id', (ctx) => showCardPage(sandbox, ctx));
  router.post('/cards/:id', (ctx) => takeCard(sandbox, ctx));
  router.get('/challenges/:id', (ctx) => showChallenge(sandbox, ctx));
  router.post('/challenges/:id', (ctx) => answerChallenge(sandbox, ctx));

  // Agents and auditors suffer no faults.
  router.post('/agentic_commerce/delegate_payment', keyed, (ctx) => delegatePayment(sandbox, ctx));
  router.get(
    '/v1/payment_intents',
    keyed,
    async (ctx) => void (ctx.body = await listIntents(read, ctx.query)),
  );
  router.get('/v1/faults', keyed, (ctx) => void (ctx.body = faults.settings));
  router.put('/v1/faults', keyed, async (ctx) => {
    await faults.replace(await readJson(ctx));
    ctx.body = faults.settings;
  });

  const merchant: RouterMiddleware[] = [keyed, faults.inflict];
  router.post('/agentic_commerce/create_and_process_payment_intent', ...merchant, (ctx) =>
    createIntent(sandbox, ctx),
  );
  router.post('/v1/card_pages', ...merchant, (ctx) => createCardPage(sandbox, ctx));
  router.post('/v1/payment_intents/:id/authenticate', ...merchant, (ctx) => authenticateIntent(sandbox, ctx));
  router.get('/v1/payment_intents/search', ...merchant, async (ctx) => {
    ctx.body = await listIntents(read, ctx.query);
  });
  router.get('/v1/payment_intents/:id', ...merchant, async (ctx) => {
    ctx.body = (await requireEntry(read, ctx.params.id)).intent;
  });

  const unlessDashboard: RouterMiddleware = (ctx, next) =>
    isFromDashboard(ctx) ? next() : faults.inflict(ctx, next);
  for (const [name, move] of Object.entries(MOVES)) {
    router.post(`/v1/payment_intents/:id/${name}`, keyed, unlessDashboard, (ctx) =>
      moveIntent(sandbox, ctx, move),
    );
  }
  return router;
}

function requireKey(key: string): RouterMiddleware {
  return (ctx, next) => {
    if (secretsMatch(ctx.get('Authorization').replace(/^bearer +/i, ''), key)) return next();
    ctx.set('WWW-Authenticate', 'Bearer');
    throw new HttpError(401, 'unauthorized', "Send the sandbox PSP's key as a Bearer token.");
  };
}

/** ACP's flat error and echoed headers, on every route. */
function flatErrors(log: Logger): Koa.Middleware {
  return async (ctx, next) => {
    for (const name of ['Request-Id', 'Idempotency-Key']) if (ctx.get(name)) ctx.set(name, ctx.get(name));
    try {
      await next();
    } catch (error) {
      if (!(error instanceof HttpError)) log.error({ err: loggable(error) }, 'The sandbox PSP failed');
      const { status, code, message, details } =
        error instanceof HttpError
          ? error
          : new HttpError(500, 'internal_server_error', 'The sandbox PSP failed.');
      ctx.status = status;
      ctx.body = {
        type: status < 500 ? 'invalid_request' : 'processing_error',
        code,
        message,
        param: details.param,
      };
    }
  };
}

/** A database error carries its query's parameters, tokens among them. */
function loggable(error: unknown): unknown {
  return error instanceof Error ? { message: error.message, stack: error.stack } : error;
}
