import { type QuoteQuestion, quoteRequest } from '../src/checkout/quoting.ts';
import type { Services } from '../src/services.ts';
import { consulting } from '../src/systems/consult.ts';
import type { Gathered } from '../src/systems/recall.ts';
import { heartbeating } from './heartbeat.ts';

export interface SystemActivities {
  /** Every answer that pricing this checkout needs from the shop's own systems. */
  askSystems: (question: QuoteQuestion) => Promise<{ gathered: Gathered }>;
}

export function systemActivities(services: Services): SystemActivities {
  return {
    askSystems: (question) =>
      heartbeating(() =>
        consulting(services, question.checkoutId, async (gathered) => {
          await quoteRequest(services.database.read, services.shop, { ...question, gathered });
          return { gathered };
        }),
      ),
  };
}
