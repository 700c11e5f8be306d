import type { Services } from '../services.ts';
import type { Matter } from './decide.ts';
import { decisionText } from './decision.ts';
import type { EventJob } from './event.ts';
import { buyerKey } from './facts.ts';
import { decideEvent } from './intake.ts';
import { findCustomer, saveProfile } from './stores/customer-store.ts';
import { findEvent, saveEvent } from './stores/event-store.ts';

/** Brings the customer's profile up to date, and decides on the event. Returns a line for the workflow's history. */
export async function weighEvent(services: Services, { eventId, email }: EventJob): Promise<string> {
  const context = email ? await refreshProfile(services, email) : undefined;
  return services.database.transaction(async (sql) => {
    const event = await findEvent(sql, eventId);
    if (event?.status !== 'pending') return 'the event needs no decision any more';
    const decision = await decideEvent(sql, services, event, context);
    await saveEvent(sql, { ...event, decisionId: decision?.id });
    return decision ? decisionText(decision) : 'risk is switched off';
  });
}

async function refreshProfile(
  { risk, shop, secret, database }: Services,
  email: string,
): Promise<Matter['context']> {
  const buyer = buyerKey(secret, email);
  if (!risk.loomi || (await findCustomer(database.read, buyer))?.profile) return undefined;
  const startedAt = Date.now();
  const { profile, anomalies } = await risk.loomi.read(email);
  const until = Date.now() + (shop.risk.loomi?.cacheFor ?? 0);
  if (profile) await database.transaction((sql) => saveProfile(sql, buyer, profile, until));
  return { latencyMs: Date.now() - startedAt, anomalies };
}
