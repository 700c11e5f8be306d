import type { Context } from 'koa';
import type { Agent } from '../../src/access/agent.ts';
import type { Checkout } from '../../src/checkout/checkout.ts';
import type { Result } from '../checkouts.ts';
import type { Api } from '../context.ts';
import { showSuggestions } from '../suggestions.ts';
import { notFound } from './errors.ts';
import { Requests } from './requests.ts';
import { checkoutIn, type Write } from './results.ts';
import { sessionOf } from './session.ts';
import type { Version } from './versions.ts';

/** One admitted call, whichever transport brought it. */
export interface AcpCall {
  ctx: Context;
  agent: Agent;
  version: Version;
  id: string;
  input: unknown;
  key?: string;
}

export interface Answer {
  status: number;
  body: object;
  replayed?: boolean;
}

export type Operation = Write | 'get';

/** ACP's five checkout operations. */
export class Sessions {
  readonly requests: Requests;

  constructor(private readonly api: Api) {
    this.requests = new Requests({ currency: api.shop.currency, handlerId: api.provider.id });
  }

  async run(operation: Operation, call: AcpCall): Promise<Answer> {
    if (operation === 'get') {
      const checkout = await this.api.checkouts.get({ id: call.id, caller: call.agent.id });
      if (!checkout) throw notFound('checkout session');
      return { status: 200, body: this.show(checkout, call) };
    }
    const result = await this.send(operation, call);
    const checkout = checkoutIn(result, operation, call.version);
    return {
      status: operation === 'create' ? 201 : checkout.order ? call.version.orderStatus : 200,
      body: this.show(checkout, call),
      replayed: 'replayed' in result && result.replayed,
    };
  }

  private send(write: Write, { agent, version, id, input, key }: AcpCall): Promise<Result> {
    const { checkouts } = this.api;
    const idempotency = { key, input };
    if (write === 'create') {
      const origin = { caller: agent.id, protocol: 'acp', version: version.name };
      return checkouts.create(origin, this.requests.readNew(write, version, input), idempotency);
    }
    const ref = { id, caller: agent.id };
    const { token = '', authentication, ...patch } = this.requests.read(write, version, input);
    return write === 'complete'
      ? checkouts.complete(ref, { token, authentication, patch }, idempotency)
      : checkouts[write](ref, patch, idempotency);
  }

  private show(checkout: Checkout, { ctx, version }: AcpCall): object {
    ctx.state.checkoutId = checkout.id;
    const metadata = version.hasMetadata ? showSuggestions(this.api, checkout) : undefined;
    return { ...sessionOf(checkout, this.api, version, ctx), metadata };
  }
}
