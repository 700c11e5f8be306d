import type { Pass } from '../src/backoff.ts';
import { respond } from '../src/recovery/respond.ts';
import type { EventJob } from '../src/risk/event.ts';
import { weighEvent } from '../src/risk/weigh-event.ts';
import type { Services } from '../src/services.ts';
import { heartbeating } from './heartbeat.ts';

/** The database says how far an event has come, so each of these can be repeated. */
export interface EventActivities {
  weighEvent: (job: EventJob) => Promise<string>;
  respondToEvent: (job: EventJob, attempt: number) => Promise<Pass>;
}

export function eventActivities(services: Services): EventActivities {
  return {
    weighEvent: (job) => heartbeating(() => weighEvent(services, job)),
    respondToEvent: (job, attempt) => heartbeating(() => respond(services, job, attempt)),
  };
}
