import type { Checkout, CheckoutRequest } from '../checkout/checkout.ts';
import { release } from '../checkout/reservation-store.ts';
import type { Sql } from '../db/database.ts';
import type { Amount } from '../money/arithmetic.ts';
import type { CardFacts } from '../payments/provider.ts';
import type { Services } from '../services.ts';
import { decide } from './decide.ts';
import { type Decision, decisionText } from './decision.ts';
import { cardFacts, cardKey, purchaseFacts, type Subjects, subjectsOf } from './facts.ts';
import { observe, scoreOf } from './observations.ts';
import { type Action, VIP_ABOVE } from './policy.ts';
import { inMajorUnits, scaleOf } from './scale.ts';
import { findDecisions } from './stores/decision-store.ts';
import { saveEvent } from './stores/event-store.ts';
import { readMarks } from './stores/mark-store.ts';
import { readControls } from './stores/policy-store.ts';

// Risk on the purchase path. Each function runs in its local activity's transaction, and calls no other service.

/** A decision as the workflow sees it, and as its history keeps it. */
export interface Screening {
  action: Action;
  text: string;
}

export interface Attempt {
  checkoutId: string;
  /** Counts a checkout's tries to pay. */
  number: number;
  request: CheckoutRequest;
  total: Amount;
}

export type Clearance =
  | { kind: 'cleared'; subjects?: Subjects }
  | { kind: 'held'; subjects: Subjects; decisionId: string }
  | { kind: 'blocked'; reason: string };

/** Before the PSP is asked, while the card is still only a token. A blocked payment gives its stock back. */
export async function screenPayment(
  sql: Sql,
  services: Services,
  attempt: Attempt,
): Promise<Screening | undefined> {
  const { checkoutId, number, request, total } = attempt;
  const decision = await decide(sql, services, {
    id: `dec_${checkoutId.slice(3)}-${number}`,
    stage: 'payment',
    checkoutId,
    subjects: subjectsOf(services.secret, checkoutId, request),
    facts: purchaseFacts(request, total),
  });
  if (!decision) return undefined;
  if (decision.action === 'BLOCK') await release(sql, checkoutId);
  await noteStop(sql, services, decision);
  return { action: decision.action, text: decisionText(decision) };
}

/** After the authorization, when the PSP has told of the card. It is too late for 3DS, so a doubt holds the order. */
export async function screenCard(
  sql: Sql,
  services: Services,
  { id: checkoutId, request }: Checkout,
  card: CardFacts | undefined,
): Promise<Clearance> {
  const { shop, secret } = services;
  if (!shop.risk.enabled) return { kind: 'cleared' };
  const first = (await findDecisions(sql, checkoutId)).findLast(({ stage }) => stage === 'payment');
  if (!first) return { kind: 'cleared', subjects: subjectsOf(secret, checkoutId, request) };

  const subjects = { ...first.subjects, card: cardKey(secret, card) };
  const facts = { ...first.facts, ...cardFacts(request, card) };
  const score = scoreOf('fraud', observe({ ...facts, ...(await readMarks(sql, subjects)) }, shop));
  let decision = first;
  if (score > scoreOf('fraud', first.observations)) {
    const { declines, reportedAsFraud, ...unmarked } = facts;
    const second = await decide(sql, services, {
      id: `${first.id}-card`,
      stage: 'card',
      checkoutId,
      subjects,
      facts: unmarked,
    });
    if (second) await noteStop(sql, services, (decision = second));
  }

  // Under the kill switch this attempt had no decision, and an earlier attempt's must not stop it.
  if (decision.action === 'ALLOW' || (await readControls(sql, shop, 'checkout')).killSwitch)
    return { kind: 'cleared', subjects };
  if (decision.action === 'BLOCK') return { kind: 'blocked', reason: `risk says ${decisionText(decision)}` };
  const isDoubtful = decision.action === 'HOLD' || (decision.action === 'STEP_UP_AUTH' && !card?.passed3ds);
  return isDoubtful ? { kind: 'held', subjects, decisionId: decision.id } : { kind: 'cleared', subjects };
}

/** The decision has already acted, so its event is only a record. It marks nobody, or a block would feed itself. */
async function noteStop(sql: Sql, { shop }: Services, decision: Decision): Promise<void> {
  const { id, at, action, checkoutId, subjects, facts } = decision;
  const isVip = inMajorUnits(facts.ltv ?? 0, shop.currency) > VIP_ABOVE * scaleOf(shop);
  if (action === 'ALLOW' || (action !== 'BLOCK' && !isVip)) return;
  await saveEvent(sql, {
    id: id.replace('dec', 'rev'),
    type: isVip ? 'vip_risk' : 'fraud_detected',
    source: 'checkout',
    at,
    checkoutId,
    subjects,
    facts,
    status: 'handled',
    decisionId: id,
    outcome: decisionText(decision),
  });
}
