import { consultModel } from '../agents/runs/consult.ts';
import { runHere } from '../agents/runs/run-here.ts';
import { nameOf } from '../checkout/checkout.ts';
import { isJustConfirmed, type Milestone, type Order } from '../orders/order.ts';
import { selectedOption } from '../pricing/quote.ts';
import type { Services } from '../services.ts';
import { type MessageKind, PLACEHOLDER, postPurchaseAgent, topicOf, type Wording } from './agent.ts';
import { PHRASEBOOKS } from './phrases.ts';

const WORDING_LASTS_MS = 86_400_000;
/** A "name" that holds anything else, such as a link, is left out of the greeting. */
const NAME = /^[\p{L}\p{M}'’ -]{1,40}$/u;

export interface BuyerMessage extends MessageKind {
  subject: string;
  /** From the greeting to the news. */
  opening: string[];
  signature: string;
}

export type Compose = (order: Order) => Promise<BuyerMessage>;

export function textOf({ opening, signature }: BuyerMessage): string {
  return `${[...opening, signature].join('\n\n')}\n`;
}

/** Whether this revision of an order has news for its buyer. Pickups and downloads are never "shipped". */
export function hasNews(order: Order): boolean {
  if (isJustConfirmed(order)) return true;
  const {
    milestone,
    revision,
    checkout: { quote },
  } = order;
  if (milestone?.revision !== revision) return false;
  const units = unitsIn(order, milestone);
  const travels =
    selectedOption(quote)?.type !== 'pickup' &&
    quote.lines.some(({ id, digital }) => !digital && units.has(id));
  return travels || milestone.stage === 'delivered';
}

/** Has the agent word the message for an order's latest step, in the shop's persona. */
export async function composeMessage(services: Services, order: Order): Promise<BuyerMessage> {
  const { name, postPurchase } = services.shop;
  const { companyName = name, tone, language, waitForModel } = postPurchase;
  const { milestone } = order;
  const kind = { stage: milestone?.stage ?? 'confirmed', tone, language } as const;

  const subject = order.checkout.id;
  const question = {
    topic: topicOf(kind),
    lastsMs: WORDING_LASTS_MS,
    subject,
    deadline: Date.now() + waitForModel,
  };
  const advice = services.models.modelFor(postPurchaseAgent.name)
    ? await consultModel(services, postPurchaseAgent, kind, question)
    : undefined;
  const wording =
    advice?.kind === 'answered'
      ? advice.answer
      : (await runHere(services, postPurchaseAgent, kind, { subject, fallbackReason: advice?.reason }))
          .result;
  if (!wording) throw new Error(`The verifier rejects the built-in wording for ${question.topic}`);
  return fillIn(wording, kind, companyName, order, milestone);
}

export function fillIn(
  wording: Wording,
  kind: MessageKind,
  company: string,
  order: Order,
  milestone?: Milestone,
): BuyerMessage {
  const {
    request,
    order: { id, permalinkUrl },
  } = order.checkout;
  const { tones, partOfOrder } = PHRASEBOOKS[kind.language];
  const { greeting, farewell } = tones[kind.tone];
  const [parcel, another] = order.shipments.filter((shipment) =>
    milestone?.shipmentIds.includes(shipment.id),
  );
  const trackingUrl = kind.stage === 'delivered' || another ? undefined : parcel?.trackingUrl;
  const facts: Record<string, string> = { company, order: id, link: trackingUrl ?? permalinkUrl };
  const fill = (text: string): string =>
    text.replace(PLACEHOLDER, (_whole, name: string) => facts[name] ?? '');

  const name = request.buyer?.firstName ?? nameOf(request.buyer) ?? nameOf(request.recipient) ?? '';
  const part = milestone ? partOf(order, milestone) : [];
  return {
    ...kind,
    subject: fill(wording.subject),
    opening: [
      greeting.replace(' {name}', NAME.test(name) ? ` ${name}` : ''),
      fill(wording.body),
      ...(part.length > 0 ? [[partOfOrder, ...part].join('\n')] : []),
    ],
    signature: `${farewell}\n${company}`,
  };
}

/** What the news is about, unless that is the whole order. */
function partOf(order: Order, milestone: Milestone): string[] {
  const { lines } = order.checkout.quote;
  const units = unitsIn(order, milestone);
  if (lines.every(({ id, quantity }) => units.get(id) === quantity)) return [];
  return lines.flatMap(({ id, title }) => (units.has(id) ? `${units.get(id)} × ${title}` : []));
}

function unitsIn({ shipments }: Order, { shipmentIds }: Milestone): Map<string, number> {
  const units = new Map<string, number>();
  for (const { lineId, quantity } of shipments.flatMap(({ id, lines }) =>
    shipmentIds.includes(id) ? lines : [],
  ))
    units.set(lineId, (units.get(lineId) ?? 0) + quantity);
  return units;
}
