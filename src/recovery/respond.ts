import { backoffMs, type Pass } from '../backoff.ts';
import type { Sql } from '../db/database.ts';
import type { Decision } from '../risk/decision.ts';
import type { CommerceEvent, EventJob } from '../risk/event.ts';
import { checkoutKey } from '../risk/facts.ts';
import { inMajorUnits } from '../risk/scale.ts';
import { findDecision, findDecisions } from '../risk/stores/decision-store.ts';
import { findEvent, saveEvent } from '../risk/stores/event-store.ts';
import { addMark } from '../risk/stores/mark-store.ts';
import { readControls } from '../risk/stores/policy-store.ts';
import type { Services } from '../services.ts';
import type { Sending } from './bloomreach.ts';
import { obstacleToRecovery, SWITCHED_OFF } from './eligibility.ts';
import { recoveryMessage } from './message.ts';
import { isWithinMargin } from './offer.ts';
import { changeRecovery, findRecovery, type Recovery, recoveryIdOf, saveRecovery } from './recovery-store.ts';

const LONGEST_WAIT_MS = 3_600_000;

type Plan = { send: () => Promise<Sending>; done: string } | { obstacle: string };

/** Tries once to do what an event's decision calls for. The pass says when to try again, if it should be. */
export async function respond(services: Services, job: EventJob, attempt: number): Promise<Pass> {
  const { database, shop } = services;
  const event = await findEvent(database.read, job.eventId);
  if (event?.status !== 'pending') return { steps: [] };
  const end = async (status: CommerceEvent['status'], outcome: string, wasSent = false): Promise<Pass> => {
    await database.transaction((sql) => conclude(sql, event, status, outcome, wasSent));
    return { steps: [outcome] };
  };

  const plan = await database.transaction((sql) => planFor(sql, services, event, job));
  if ('obstacle' in plan) return end('handled', `No message: ${plan.obstacle}`);
  const sending = await plan.send();
  if (sending.kind === 'delivered') return end('handled', plan.done, true);

  const reason = sending.kind === 'deferred' ? 'Too many messages are on their way' : sending.reason;
  const { retryFor, firstRetryAfter } = shop.recovery;
  if (sending.kind === 'refused' || Date.now() > event.at + job.waitMs + retryFor)
    return end('failed', reason);
  return {
    ...(await end('pending', `${reason}. It will be tried again`)),
    waitMs: backoffMs(attempt, firstRetryAfter, LONGEST_WAIT_MS),
  };
}

async function conclude(
  sql: Sql,
  { id, checkoutId }: CommerceEvent,
  status: CommerceEvent['status'],
  outcome: string,
  wasSent: boolean,
): Promise<void> {
  const event = await findEvent(sql, id);
  if (event?.status === 'pending') await saveEvent(sql, { ...event, status, outcome });
  const recovery =
    checkoutId && status !== 'pending' ? await findRecovery(sql, recoveryIdOf(checkoutId)) : undefined;
  if (recovery?.eventId === id && recovery.status === 'sending')
    await changeRecovery(sql, recovery.id, { status: wasSent ? 'sent' : 'unsent' });
}

async function planFor(sql: Sql, services: Services, event: CommerceEvent, job: EventJob): Promise<Plan> {
  const {
    shop,
    risk: { bloomreach },
  } = services;
  const { email = '' } = job;
  const decision = await findDecision(sql, event.decisionId ?? '');
  if (!decision || (await readControls(sql, shop, 'recovery')).killSwitch) return { obstacle: SWITCHED_OFF };
  if (decision.action === 'BLOCK') return { obstacle: 'the policy says BLOCK' };

  if (event.type === 'vip_risk' && bloomreach && email) {
    const write = {
      email,
      at: event.at,
      properties: { evertill_vip_at_risk: true },
      event: { type: 'vip_at_risk', properties: { event_id: event.id, decision: decision.action } },
    };
    return {
      send: () => bloomreach.write(write),
      done: 'Bloomreach was told that a valued customer is at risk',
    };
  }

  const obstacle = await obstacleToRecovery(sql, services, event, job);
  if (obstacle) return { obstacle };
  const payment = (await findDecisions(sql, event.checkoutId ?? '')).findLast(
    ({ policy }) => policy === 'checkout',
  );
  if (payment?.action === 'BLOCK') return { obstacle: 'the last try to pay was blocked' };
  const recovery = await claim(sql, services, event, job, decision);
  return {
    send: () => sendMessage(services, recovery, event, email, decision),
    done: `A recovery message went out ${bloomreach ? 'through Bloomreach' : 'by email'}`,
  };
}

/** Written before the message is sent, so that two events at once cannot both pass the cap. */
async function claim(
  sql: Sql,
  { shop }: Services,
  event: CommerceEvent,
  { request }: EventJob,
  { action }: Decision,
): Promise<Recovery> {
  const {
    id: eventId,
    checkoutId = '',
    subjects: { buyer = '' },
  } = event;
  const id = recoveryIdOf(checkoutId);
  const earlier = await findRecovery(sql, id);
  if (earlier?.eventId === eventId) return earlier;

  const { code } = shop.recovery;
  const offersCode = code && request && (await isWithinMargin(sql, shop, checkoutId, request, code));
  const wantsChallenge = action === 'STEP_UP_AUTH';
  const recovery: Recovery = {
    id,
    eventId,
    checkoutId,
    buyer,
    status: 'sending',
    wantsChallenge,
    code: offersCode ? code : undefined,
    createdAt: Date.now(),
  };
  await saveRecovery(sql, recovery);
  if (wantsChallenge) await addMark(sql, checkoutKey(checkoutId), 'step_up', id);
  return recovery;
}

async function sendMessage(
  { shop, links, mailer, risk: { bloomreach } }: Services,
  { id, code, createdAt }: Recovery,
  { type, facts }: CommerceEvent,
  email: string,
  { action }: Decision,
): Promise<Sending> {
  const link = links.recovery(id);
  if (!bloomreach) {
    const message = recoveryMessage(shop.name, link, type === 'payment_failed', code);
    return mailer?.send({ id, to: email, ...message }) ?? { kind: 'refused', reason: 'Mail is not set up' };
  }
  const revenue = facts.revenue && inMajorUnits(facts.revenue, shop.currency);
  return bloomreach.write({
    email,
    at: createdAt,
    properties: {
      evertill_recovery_initiated: true,
      evertill_recovery_decision: action,
      evertill_recovery_at: Math.floor(createdAt / 1000),
      evertill_recovery_revenue: revenue,
    },
    event: {
      type: 'payment_recovery_initiated',
      properties: {
        message_id: id,
        cause: type,
        decision: action,
        link,
        stop_link: `${link}/stop`,
        code,
        revenue,
        currency: shop.currency,
      },
    },
  });
}
