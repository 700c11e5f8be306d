import type { Client } from '@temporalio/client';
import type { PayloadCodec } from '@temporalio/common';
import type { Sql } from '../db/database.ts';
import { sum } from '../money/arithmetic.ts';
import { findOrder } from '../orders/order-store.ts';
import type { Order } from '../orders/order.ts';
import { type Decision, decisionText } from '../risk/decision.ts';
import type { CommerceEvent } from '../risk/event.ts';
import { topDrivers } from '../risk/graph.ts';
import { scoreOf } from '../risk/observations.ts';
import { findDecisions } from '../risk/stores/decision-store.ts';
import { findEvents } from '../risk/stores/event-store.ts';
import { checkoutIdOf } from './histories.ts';
import type { Cause } from './narrate.ts';
import { type Story, type StoryStep, tellStory } from './story.ts';

/** The shop or its PSP failed, which is graver than a card or a buyer that did. */
const SYSTEM_FAULTS = ['outcome_unknown', 'settlement_trouble', 'workflow_fault', 'failed', 'unavailable'];

export interface Incident extends Story {
  /** The first thing that went wrong. */
  rootCause: Cause | null;
  /** Out of 100, and the sum of its parts. */
  severity: number;
  severityParts: { trouble: number; lostSale: number; fraud: number };
  narrative: string;
}

/** Takes any id that `checkoutIdOf` does. */
export async function reportIncident(
  sql: Sql,
  client: Client,
  codec: PayloadCodec,
  id: string,
): Promise<Incident> {
  const checkoutId = await checkoutIdOf(sql, id);
  return incidentOf(
    await tellStory(client, codec, checkoutId),
    await findDecisions(sql, checkoutId),
    await findEvents(sql, checkoutId),
    await findOrder(sql, checkoutId),
  );
}

/** A checkout's story, with what risk and recovery made of it. */
function incidentOf(story: Story, decisions: Decision[], events: CommerceEvent[], order?: Order): Incident {
  // History has the decision before the PSP is asked, and an event's is told with the event.
  const later = [
    ...decisions.filter(({ stage }) => stage === 'card').map(decisionStep),
    ...events.map(eventStep),
  ];
  const steps = [...story.steps, ...later].sort((a, b) => a.at.localeCompare(b.at));
  const troubles = steps.flatMap(({ trouble: code, text }) => (code ? { code, text } : []));
  const fraudOf = ({ observations }: Decision): number => scoreOf('fraud', observations);
  const [gravest] = decisions.toSorted((a, b) => fraudOf(b) - fraudOf(a));

  const isSystemFault = troubles.some(({ code }) => SYSTEM_FAULTS.includes(code));
  const severityParts = {
    trouble: troubles.length === 0 ? 0 : isSystemFault ? 40 : 15,
    lostSale: troubles.length > 0 && (!order || order.status === 'canceled') ? 20 : 0,
    fraud: gravest ? Math.round(40 * fraudOf(gravest)) : 0,
  };
  const [rootCause = null] = troubles;
  const [driver] = gravest ? topDrivers(gravest) : [];
  const outcome = events.findLast((event) => event.outcome)?.outcome;
  const sentences = [
    rootCause ? `The trouble began here: ${rootCause.text}` : 'Nothing went wrong',
    troubles.length > 1 && `${troubles.length} steps went wrong in all`,
    driver && `The strongest sign of fraud: ${driver.text}`,
    outcome && `Afterwards: ${outcome}`,
    `Now: ${story.standing}`,
  ];
  return {
    ...story,
    steps,
    cause: story.cause ?? troubles.at(-1) ?? null,
    rootCause,
    severity: sum(Object.values(severityParts), (part) => part),
    severityParts,
    narrative: sentences.flatMap((text) => (text ? text.replace(/\.?$/, '.') : [])).join(' '),
  };
}

function decisionStep(decision: Decision): StoryStep {
  const { at, action } = decision;
  return {
    at: new Date(at).toISOString(),
    kind: 'risk',
    text: `Once the card is known, risk says ${decisionText(decision)}`,
    trouble: action === 'BLOCK' ? 'blocked' : action === 'HOLD' ? 'held' : undefined,
  };
}

function eventStep({ at, type, source, status, outcome }: CommerceEvent): StoryStep {
  const isNews = source !== 'checkout' && status !== 'retracted';
  return {
    at: new Date(at).toISOString(),
    kind: 'risk',
    text: `Event: ${type} from ${source}, ${status}${outcome ? `. ${outcome}` : ''}`,
    trouble: isNews ? type : status === 'failed' ? 'recovery_failed' : undefined,
  };
}

export function incidentText({ checkoutId, standing, cause, steps, severity }: Incident): string {
  const lines = [
    `Checkout ${checkoutId}, from ${steps[0]?.at ?? 'just now'}`,
    '',
    ...steps.map(({ at, text, trouble }) => `${at.slice(11, 23)} ${trouble ? '!' : ' '} ${text}`),
    '',
    `Now:   ${standing}`,
    `Cause: ${cause?.text ?? 'Nothing went wrong.'}`,
    `Severity: ${severity} of 100`,
  ];
  // An item's id or title comes from outside, and must not steer the terminal.
  return lines.map((line) => line.replace(/\p{Cc}/gu, ' ')).join('\n');
}
