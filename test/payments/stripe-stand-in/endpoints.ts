// The endpoints that Evertill may call. Each names the parameters that it takes, and any other is refused.
import { type Account, ApiError, type Intent, now, showIntent } from './account.ts';

const TOKEN = 'payment_method_data[shared_payment_granted_token]';
const PROOF = 'payment_method_options[card][three_d_secure]';
const STEP_UP = 'payment_method_options[card][request_three_d_secure]';
const PROOF_FORMATS = {
  cryptogram: /^[A-Za-z0-9+/]{27}=$/,
  electronic_commerce_indicator: /^0[12567]$/,
  transaction_id: /./,
  version: /^(1\.0\.2|2\.[123]\.0|2\.3\.1)$/,
};
const CONFIRM = [
  TOKEN,
  STEP_UP,
  'payment_method',
  'return_url',
  'error_on_requires_action',
  ...Object.keys(PROOF_FORMATS).map((name) => `${PROOF}[${name}]`),
];
const PAGING = ['limit', 'starting_after'];
const EXPANDABLE = ['latest_charge', 'latest_charge.refunds', 'payment_method'];
const SEARCH_LAG_SECONDS = 3600;

export class Params extends URLSearchParams {
  text(name: string) {
    const value = this.get(name);
    if (!value)
      throw new ApiError(400, `Missing required param: ${name}.`, { code: 'parameter_missing', param: name });
    return value;
  }

  integer(name: string) {
    if (/^[1-9]\d*$/.test(this.text(name))) return Number(this.get(name));
    throw new ApiError(400, 'Invalid positive integer', { code: 'parameter_invalid_integer', param: name });
  }

  optionalInteger(name: string) {
    return this.has(name) ? this.integer(name) : undefined;
  }

  nested(name: string) {
    const entries = [...this].filter(([key]) => key.startsWith(`${name}[`));
    return Object.fromEntries(entries.map(([key, value]) => [key.slice(name.length + 1, -1), value]));
  }

  expansions(prefix = '') {
    return Object.values(this.nested('expand')).map((path) => {
      if (path.startsWith(prefix) && EXPANDABLE.includes(path.slice(prefix.length)))
        return path.slice(prefix.length);
      throw new ApiError(400, `This property cannot be expanded (${path}).`);
    });
  }

  allowOnly(names: string[]) {
    const unknown = [...this.keys()].find(
      (key) => !names.includes(key) && !names.includes(key.replace(/\[[^[]*\]$/, '[]')),
    );
    if (unknown)
      throw new ApiError(400, `Received unknown parameter: ${unknown}`, {
        code: 'parameter_unknown',
        param: unknown,
      });
  }
}

export type Operation =
  | 'grant'
  | 'token'
  | 'create'
  | 'search'
  | 'list'
  | 'retrieve'
  | 'update'
  | 'confirm'
  | 'capture'
  | 'cancel'
  | 'refund'
  | 'refunds'
  | 'disputes';

interface Endpoint {
  route: string;
  params: string[];
  run(account: Account, params: Params, id: string): object;
}

function onIntent(
  route: string,
  params: string[],
  act: (account: Account, intent: Intent, params: Params) => void,
): Endpoint {
  return {
    route,
    params: [...params, 'expand[]'],
    run(account, given, id) {
      const expand = given.expansions();
      act(account, account.intent(id), given);
      return showIntent(account.intent(id), expand);
    },
  };
}

function confirm(account: Account, intent: Intent, params: Params) {
  if (params.has('payment_method')) {
    throw new ApiError(400, `No such PaymentMethod: '${params.get('payment_method')}'`, {
      code: 'resource_missing',
      param: 'payment_method',
    });
  }
  const hasProof = Object.keys(params.nested(PROOF)).length > 0;
  for (const [name, format] of hasProof ? Object.entries(PROOF_FORMATS) : []) {
    const param = `${PROOF}[${name}]`;
    if (!format.test(params.text(param))) throw new ApiError(400, `Invalid ${name}`, { param });
  }
  account.confirm(intent, {
    tokenId: params.get(TOKEN) ?? undefined,
    returnUrl: params.get('return_url') ?? undefined,
    hasProof,
    wantsChallenge: params.get(STEP_UP) === 'challenge',
    noAction: params.get('error_on_requires_action') === 'true',
  });
}

function page(items: { id: string }[], params: Params) {
  const limit = params.optionalInteger('limit') ?? 10;
  if (limit > 100) throw new ApiError(400, 'The limit is at most 100', { param: 'limit' });
  const start = items.findIndex(({ id }) => id === params.get('starting_after')) + 1;
  return { object: 'list', data: items.slice(start, start + limit), has_more: start + limit < items.length };
}

export const ENDPOINTS: Record<Operation, Endpoint> = {
  grant: {
    route: 'POST /v1/test_helpers/shared_payment/granted_tokens',
    params: [
      'payment_method',
      'usage_limits[currency]',
      'usage_limits[max_amount]',
      'usage_limits[expires_at]',
    ],
    run: (account, params) =>
      account.grant(params.text('payment_method'), {
        currency: params.text('usage_limits[currency]'),
        max_amount: params.integer('usage_limits[max_amount]'),
        expires_at: params.integer('usage_limits[expires_at]'),
      }),
  },
  token: {
    route: 'GET /v1/shared_payment/granted_tokens/:id',
    params: [],
    run: (account, _params, id) => ({ ...account.token(id), card: undefined }),
  },
  create: {
    route: 'POST /v1/payment_intents',
    params: ['amount', 'currency', 'capture_method', 'metadata[]', 'confirm', 'expand[]', ...CONFIRM],
    run(account, params) {
      const intent = account.create({
        amount: params.integer('amount'),
        currency: params.text('currency'),
        capture_method: params.get('capture_method') ?? 'automatic_async',
        metadata: params.nested('metadata'),
      });
      if (params.get('confirm') === 'true') confirm(account, intent, params);
      else if (CONFIRM.some((name) => params.has(name)))
        throw new ApiError(400, 'That parameter needs confirm=true');
      return showIntent(intent, params.expansions());
    },
  },
  search: {
    route: 'GET /v1/payment_intents/search',
    params: ['query'],
    run(account, params) {
      const [, name, value] = /^metadata\["(\w+)"\]:(".*")$/.exec(params.text('query')) ?? [];
      if (!name || !value) throw new ApiError(400, 'The query is not valid', { param: 'query' });
      // Always as far behind as the documentation allows.
      const found = account.intents.filter(
        ({ created, metadata }) =>
          created <= now() - SEARCH_LAG_SECONDS && metadata[name] === JSON.parse(value),
      );
      return {
        object: 'search_result',
        data: found.map((intent) => showIntent(intent, [])),
        has_more: false,
        next_page: null,
      };
    },
  },
  list: {
    route: 'GET /v1/payment_intents',
    params: ['created[gte]', 'expand[]', ...PAGING],
    run(account, params) {
      const recent = account.intents.filter(({ created }) => created >= Number(params.get('created[gte]')));
      return page(
        recent.map((intent) => showIntent(intent, params.expansions('data.'))),
        params,
      );
    },
  },
  retrieve: onIntent('GET /v1/payment_intents/:id', [], () => undefined),
  update: onIntent('POST /v1/payment_intents/:id', ['metadata[]'], (_account, intent, params) => {
    Object.assign(intent, {
      metadata: { ...intent.metadata, ...params.nested('metadata') },
      last_payment_error: null,
    });
  }),
  confirm: onIntent('POST /v1/payment_intents/:id/confirm', CONFIRM, confirm),
  capture: onIntent(
    'POST /v1/payment_intents/:id/capture',
    ['amount_to_capture'],
    (account, intent, params) => account.capture(intent, params.optionalInteger('amount_to_capture')),
  ),
  cancel: onIntent('POST /v1/payment_intents/:id/cancel', [], (account, intent) => account.cancel(intent)),
  refund: {
    route: 'POST /v1/refunds',
    params: ['payment_intent', 'amount', 'metadata[]'],
    run: (account, params) =>
      account.refund(
        account.intent(params.text('payment_intent')),
        params.optionalInteger('amount'),
        params.nested('metadata'),
      ),
  },
  refunds: {
    route: 'GET /v1/refunds',
    params: ['payment_intent', ...PAGING],
    run: (account, params) => page(account.intent(params.text('payment_intent')).refunds, params),
  },
  disputes: {
    route: 'GET /v1/disputes',
    params: ['payment_intent', ...PAGING],
    run(account, params) {
      const { dispute } = account.intent(params.text('payment_intent'));
      return page(dispute ? [dispute] : [], params);
    },
  },
};
