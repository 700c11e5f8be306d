// A local stand-in for Stripe, written from its documentation.
import { text } from 'node:stream/consumers';
import Router, { type RouterContext } from '@koa/router';
import Koa from 'koa';
import { listen } from '../../../src/http/listen.ts';
import { hmacHex, randomId } from '../../../src/secrets/tokens.ts';
import { Account, ApiError, now, type TestCard } from './account.ts';
import { ENDPOINTS, type Operation, Params } from './endpoints.ts';

const KEY_LIFE_SECONDS = 24 * 3600;

/** The first two come before the idempotency layer. A 500 is stored under the key, with or without its effect. */
export type Fault = 'rate_limit' | 'key_in_use' | 'lost_reply' | 'error' | 'error_after_effect';

export interface StandInOptions {
  /** Where webhooks go. They are sent once each, and `webhooksSent` fails if one was not answered 2xx. */
  webhookUrl?: string;
  /** Whether a challenge has a page, or is left to the agent's wallet as it is with real tokens. */
  challenge?: 'redirect' | 'wallet';
}

interface Reply {
  status: number;
  body: string;
}

export type StripeStandIn = Awaited<ReturnType<typeof startStripeStandIn>>;

/** `settings` may be changed later, for a webhook URL that is known only once Evertill has started. */
export async function startStripeStandIn(options: StandInOptions = {}) {
  const settings = { ...options };
  const secretKey = randomId('sk_test');
  const webhookSecret = randomId('whsec');
  const listener = await listen(0);
  const faults: { operation: Operation; fault: Fault }[] = [];
  const stored = new Map<string, Reply & { request: string; created: number }>();
  const unanswered: RouterContext[] = [];
  const deliveries: Promise<boolean>[] = [];

  const account = new Account(
    (type, object) => settings.webhookUrl && deliveries.push(sendWebhook(settings.webhookUrl, type, object)),
    (id) => (settings.challenge === 'wallet' ? undefined : `${listener.url}/challenges/${id}`),
  );

  async function sendWebhook(url: string, type: string, object: object) {
    const body = JSON.stringify({ id: randomId('evt'), object: 'event', type, data: { object } }, null, 2);
    const time = now();
    const headers = {
      'content-type': 'application/json',
      'stripe-signature': `t=${time},v1=${hmacHex(webhookSecret, `${time}.${body}`)}`,
    };
    const response = await fetch(url, { method: 'POST', headers, body }).catch(() => undefined);
    await response?.body?.cancel();
    return response?.ok === true;
  }

  function execute(
    operation: Operation,
    ctx: RouterContext,
    params: Params,
    fault: Fault | undefined,
  ): Reply {
    if (ctx.get('Authorization') !== `Bearer ${secretKey}`)
      throw new ApiError(401, 'Invalid API Key provided');
    if (!ctx.get('Stripe-Version').endsWith('.preview'))
      throw new ApiError(400, 'This needs a preview API version');
    if (fault === 'rate_limit') throw new ApiError(429, 'Too many requests', { code: 'rate_limit' });
    if (fault === 'key_in_use') {
      throw new ApiError(409, 'Another request is using this key', {
        type: 'idempotency_error',
        code: 'idempotency_key_in_use',
      });
    }
    params.allowOnly(ENDPOINTS[operation].params);

    const key = ctx.method === 'POST' ? ctx.get('Idempotency-Key') : '';
    if (key.length > 255) throw new ApiError(400, 'The idempotency key is too long');
    const request = `${ctx.path}?${params}`;
    const earlier = stored.get(key);
    if (earlier && earlier.created > now() - KEY_LIFE_SECONDS) {
      if (earlier.request !== request)
        throw new ApiError(400, 'The key was used with other parameters', { type: 'idempotency_error' });
      ctx.set('Idempotent-Replayed', 'true');
      return earlier;
    }
    const reply = replyOf(() => {
      const result = fault === 'error' || ENDPOINTS[operation].run(account, params, ctx.params.id ?? '');
      if (fault === 'error' || fault === 'error_after_effect')
        throw new ApiError(500, 'An unknown error occurred', { type: 'api_error' });
      return { status: 200, body: JSON.stringify(result) };
    });
    if (key) stored.set(key, { ...reply, request, created: now() });
    return reply;
  }

  const router = new Router();
  for (const operation of Object.keys(ENDPOINTS) as Operation[]) {
    const [method = '', path = ''] = ENDPOINTS[operation].route.split(' ');
    router.register(path, [method], async (ctx: RouterContext) => {
      const params = new Params(method === 'GET' ? ctx.querystring : await text(ctx.req));
      const index = faults.findIndex((pending) => pending.operation === operation);
      const fault = index < 0 ? undefined : faults.splice(index, 1)[0]?.fault;
      const { status, body } = replyOf(() => execute(operation, ctx, params, fault));
      Object.assign(ctx, { status, type: 'json', body, respond: fault !== 'lost_reply' });
      if (fault === 'lost_reply') unanswered.push(ctx);
    });
  }
  router.post('/challenges/:id', async (ctx) => {
    const intent = account.intent(ctx.params.id ?? '');
    account.answerChallenge(intent, new Params(await text(ctx.req)).get('result') === 'pass');
    ctx.status = 303;
    ctx.redirect(`${intent.returnUrl}?payment_intent=${intent.id}`);
  });
  listener.serve(new Koa().use(router.routes()) as unknown as Koa);

  return {
    url: listener.url,
    secretKey,
    webhookSecret,
    settings,
    account,

    /** Amounts here are in Stripe's units. */
    grantToken({
      card = 'pm_card_visa' as TestCard,
      maxAmount = 1_000_000,
      currency = 'usd',
      lifeSeconds = 3600,
    } = {}) {
      return account.grant(card, { currency, max_amount: maxAmount, expires_at: now() + lifeSeconds }).id;
    },
    /** Newest first. */
    intentsOf: (checkoutId: string) =>
      account.intents.filter(({ metadata }) => metadata.evertill_checkout_id === checkoutId),
    answerChallenge: (id: string, result: 'pass' | 'fail') =>
      account.answerChallenge(account.intent(id), result === 'pass'),

    dashboard: {
      refund: (id: string, amount?: number) => account.refund(account.intent(id), amount).id,
      cancel: (id: string) => account.cancel(account.intent(id), 'requested_by_customer'),
      dispute: (id: string, status = 'needs_response') => account.dispute(account.intent(id), status),
    },
    expireAuthorization: (id: string) => account.cancel(account.intent(id), 'automatic'),
    failRefund: (id: string, refundId: string) => account.failRefund(account.intent(id), refundId),

    /** Spoils the next request of that kind. */
    inject: (operation: Operation, fault: Fault) => void faults.push({ operation, fault }),
    /** Lets time pass, by moving everything into the past. */
    age(seconds: number) {
      for (const item of [...stored.values(), ...account.intents, ...account.tokens.values()])
        item.created -= seconds;
      for (const token of account.tokens.values()) token.usage_limits.expires_at -= seconds;
    },
    async webhooksSent() {
      if ((await Promise.all(deliveries.splice(0))).includes(false))
        throw new Error('A webhook was not accepted');
    },
    async close() {
      for (const ctx of unanswered) ctx.res.destroy();
      await listener.close();
    },
  };
}

function replyOf(answer: () => Reply): Reply {
  try {
    return answer();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const body = { error: { type: 'invalid_request_error', message: error.message, ...error.fields } };
    return { status: error.status, body: JSON.stringify(body) };
  }
}
