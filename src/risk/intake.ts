import { type Checkout, emailOf } from '../checkout/checkout.ts';
import type { Sql } from '../db/database.ts';
import type { Amount } from '../money/arithmetic.ts';
import { findOrder } from '../orders/order-store.ts';
import type { CardFacts } from '../payments/provider.ts';
import { obstacleToRecovery } from '../recovery/eligibility.ts';
import { deriveId } from '../secrets/tokens.ts';
import type { Services } from '../services.ts';
import { countForCanary, decide, type Matter } from './decide.ts';
import type { Decision } from './decision.ts';
import type { CommerceEvent, EventJob } from './event.ts';
import { buyerKey, cardFacts, cardKey, purchaseFacts, subjectsOf } from './facts.ts';
import { tallyOf } from './rollout.ts';
import { findDecisions } from './stores/decision-store.ts';
import { findEvent, findEvents, saveEvent } from './stores/event-store.ts';
import { addMark, removeReport } from './stores/mark-store.ts';
import { readControls } from './stores/policy-store.ts';

/** An event as its source tells it. */
export interface Report extends Pick<CommerceEvent, 'type' | 'source' | 'cause'> {
  /** The source's own id for it. */
  key: string;
  checkout?: Checkout;
  email?: string;
  amount?: Amount;
  fraudScore?: number;
  card?: CardFacts;
}

export interface Intake {
  event: CommerceEvent;
  isRepeat: boolean;
  /** What is left for a workflow. */
  job?: EventJob;
}

/** Only these say something about a card. A made-up or spent token does not. */
const ISSUER_DECLINES = ['card_declined', 'insufficient_funds', 'card_expired'];

/** Stores an event once, and starts its workflow if it needs one. */
export async function receiveEvent(services: Services, report: Report): Promise<Intake> {
  const intake = await services.database.transaction((sql) => takeEvent(sql, services, report));
  await services.risk.startHandling(intake.job);
  return intake;
}

/** The caller starts the job once this has committed. A repeat returns a pending job again, in case that start was lost. */
export async function takeEvent(sql: Sql, services: Services, report: Report): Promise<Intake> {
  const { shop, secret, risk } = services;
  const { type, source, checkout } = report;
  const id = deriveId(secret, 'rev', source, report.key);
  const hasJustFailed = type === 'payment_failed' && (source === 'checkout' || source === 'paypal');
  const job: EventJob = {
    eventId: id,
    // Many buyers try another card at once, and need no message.
    waitMs: hasJustFailed ? shop.recovery.waitAfterDecline : 0,
    email: report.email ?? (checkout && emailOf(checkout.request)),
    request: checkout?.request,
  };
  const earlier = await findEvent(sql, id);
  if (earlier) return { event: earlier, isRepeat: true, job: earlier.status === 'pending' ? job : undefined };

  const event = await normalize(sql, secret, report, job);
  await leaveMarks(sql, services, event);
  const obstacle = await obstacleToRecovery(sql, services, event, job);
  const needsOthers = source !== 'checkout' && job.email && (risk.loomi ?? risk.bloomreach);
  if (!obstacle || needsOthers) return { event: await saveEvent(sql, event), isRepeat: false, job };

  const decision = await decideEvent(sql, services, event);
  const handled = {
    ...event,
    status: 'handled',
    decisionId: decision?.id,
    outcome: `No message: ${obstacle}`,
  } as const;
  return { event: await saveEvent(sql, handled), isRepeat: false };
}

/** Takes back a report: it marks nobody any more, and what was still to be done about it is not done. */
export async function retractEvent(sql: Sql, event: CommerceEvent): Promise<CommerceEvent> {
  await removeReport(sql, event.subjects, event.id);
  return saveEvent(sql, { ...event, status: 'retracted' });
}

export function decideEvent(
  sql: Sql,
  services: Services,
  event: CommerceEvent,
  context?: Matter['context'],
): Promise<Decision | undefined> {
  const { id, checkoutId, subjects, facts } = event;
  return decide(sql, services, {
    id: id.replace('rev', 'dec'),
    stage: 'event',
    checkoutId,
    subjects,
    facts,
    context,
  });
}

async function normalize(
  sql: Sql,
  secret: string,
  report: Report,
  { eventId, email }: EventJob,
): Promise<CommerceEvent> {
  const { type, source, cause, checkout, card, amount, fraudScore } = report;
  const order = checkout?.order && (await findOrder(sql, checkout.id));
  return {
    id: eventId,
    type,
    source,
    cause,
    at: Date.now(),
    checkoutId: checkout?.id,
    subjects: {
      ...(checkout && subjectsOf(secret, checkout.id, checkout.request)),
      buyer: email ? buyerKey(secret, email) : undefined,
      card: cardKey(secret, card) ?? order?.subjects?.card,
    },
    facts: {
      ...(checkout && purchaseFacts(checkout.request, checkout.quote.totals.total)),
      ...(checkout && cardFacts(checkout.request, card)),
      ...(amount !== undefined && { revenue: amount }),
      event: type,
      reportedScore: fraudScore,
    },
    status: 'pending',
  };
}

async function leaveMarks(
  sql: Sql,
  services: Services,
  { id, type, cause = '', subjects, checkoutId }: CommerceEvent,
): Promise<void> {
  const { card, ...others } = subjects;
  if (type === 'payment_failed' && card && ISSUER_DECLINES.includes(cause)) {
    for (const subject of Object.values(others)) await addMark(sql, subject, 'declined', card);
    if (subjects.buyer) await addMark(sql, card, 'declined', subjects.buyer);
  }
  if (type !== 'fraud_detected') return;
  for (const subject of Object.values(subjects)) await addMark(sql, subject, 'reported', id);
  if (checkoutId) await blameCanary(sql, services, checkoutId);
}

/** The first report of fraud counts against the candidate that let the payment through, unless that was counted then. */
async function blameCanary(sql: Sql, services: Services, checkoutId: string): Promise<void> {
  const decision = (await findDecisions(sql, checkoutId)).findLast(({ policy }) => policy === 'checkout');
  if (decision?.lane !== 'canary' || decision.action === 'BLOCK' || tallyOf(decision).fraud > 0) return;
  if ((await findEvents(sql, checkoutId)).some(({ type }) => type === 'fraud_detected')) return;
  const { rollout } = await readControls(sql, services.shop, 'checkout');
  if (rollout.candidate?.policy.version !== decision.version) return;
  await countForCanary(sql, services, rollout, { samples: 0, fraud: 1, errors: 0 });
}
