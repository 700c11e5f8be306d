import { type Client, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { type Environment, required } from '../config/environment.ts';
import type { ShopConfig } from '../config/shop-schema.ts';
import { UserError } from '../errors.ts';
import type { Outbound } from '../http/outbound.ts';
import { findCode } from '../pricing/discounts.ts';
import { Bloomreach } from '../recovery/bloomreach.ts';
import { TASK_QUEUE } from '../temporal/names.ts';
import { EVENT_WORKFLOW, type EventJob } from './event.ts';
import { Loomi } from './sources/loomi.ts';

const START_LIMIT_MS = 5000;

/** Risk's and recovery's part of `Services`. */
export interface RiskRuntime {
  loomi?: Loomi;
  bloomreach?: Bloomreach;
  /** A job is started once, however often it is sent. */
  startHandling(job: EventJob | undefined): Promise<void>;
}

export function riskRuntime(
  shop: ShopConfig,
  environment: Environment,
  outbound: Outbound,
  client: Client,
): RiskRuntime {
  const { loomi, paypal } = shop.risk;
  const { bloomreach, code } = shop.recovery;
  if (code && !findCode(shop.discounts, code))
    throw new UserError(`recovery.code in shop.yaml is ${code}, which is not among the discounts.`);
  const urls = {
    'risk.loomi': loomi?.url,
    'risk.paypal': paypal?.url,
    'recovery.bloomreach': bloomreach?.url,
  };
  for (const [name, url] of Object.entries(urls)) {
    const objection = url && outbound.objectionTo(url);
    if (objection) throw new UserError(`${name}.url in shop.yaml cannot be used. ${objection}.`);
  }

  return {
    loomi: loomi && new Loomi(loomi, shop.currency, required(environment, 'LOOMI_TOKEN', 'risk.loomi')),
    bloomreach:
      bloomreach &&
      new Bloomreach(outbound, bloomreach, {
        id: required(environment, 'BLOOMREACH_KEY_ID', 'recovery.bloomreach'),
        secret: required(environment, 'BLOOMREACH_SECRET', 'recovery.bloomreach'),
      }),
    async startHandling(job) {
      if (!job) return;
      const options = { workflowId: `event-${job.eventId}`, taskQueue: TASK_QUEUE, args: [job] };
      try {
        await client.withDeadline(Date.now() + START_LIMIT_MS, () =>
          client.workflow.start(EVENT_WORKFLOW, { ...options, workflowIdReusePolicy: 'REJECT_DUPLICATE' }),
        );
      } catch (error) {
        if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      }
    },
  };
}
