import { type Checkout, isFinished, type Suggested } from '../checkout/checkout.ts';
import type { QuoteQuestion } from '../checkout/quoting.ts';
import { priceCheckout } from '../checkout/steps.ts';
import { offersOn } from '../promotions/offers.ts';
import type { Services } from '../services.ts';
import { type Candidate, CANDIDATES, cartKey, recommendationAgent, SUGGESTIONS } from './recommendation.ts';
import { consultModel, type Occasion, rememberedAnswer, type Topic, until } from './runs/consult.ts';
import { runHere } from './runs/run-here.ts';

const RANKING_LASTS_MS = 3_600_000;
/** After the deadline, the policies get this long. Only a first read of many orders needs more. */
const GRACE_MS = 500;

type Cart = { productIds: string[]; customerId?: string };
type Ranking = ReturnType<typeof recommendationAgent.policy>;

export type Advised = Awaited<ReturnType<typeof priceCheckout>> & { suggestions?: Suggested[] };

/** Prices a request and, when its products have changed, asks both agents at once. Neither can fail a checkout. */
export async function priceWithAdvice(services: Services, question: QuoteQuestion): Promise<Advised> {
  const { database, shop, log } = services;
  const { checkoutId, request, shown, customerId, offers: kept = [] } = question;
  const occasion = { subject: checkoutId, deadline: Date.now() + shop.agents.deadline };
  const priced = await priceCheckout(database.read, shop, question);
  const productIds = request.items.map(({ productId }) => productId);
  const added = productIds.filter((id) => !shown.includes(id));
  const isSameCart = added.length === 0 && shown.every((id) => productIds.includes(id));
  if (priced.kind !== 'quoted' || isSameCart) return priced;

  const orNone = async <Item>(work: Promise<Item[]>): Promise<Item[]> => {
    const safe = work.catch((err: unknown) => log.error({ err, checkoutId }, 'an agent failed'));
    return (await until(occasion.deadline + GRACE_MS, safe)) ?? [];
  };
  const undecided = added.filter((id) => !kept.some(({ productId }) => productId === id));
  const [offers, suggestions] = await Promise.all([
    orNone(offersOn(services, undecided, occasion)),
    shop.agents.suggestions ? orNone(suggestionsFor(services, { productIds, customerId }, occasion)) : [],
  ]);
  if (offers.length === 0) return { ...priced, suggestions };
  return {
    ...(await priceCheckout(database.read, shop, { ...question, offers: [...kept, ...offers] })),
    suggestions,
  };
}

/** A model's ranking that came after the checkout was answered takes the place of the policy's. */
export async function withLateSuggestions(services: Services, checkout: Checkout): Promise<Checkout> {
  const { status, suggestions, request, origin } = checkout;
  if (!suggestions?.length || isFinished(status) || !services.models.modelFor(recommendationAgent.name))
    return checkout;
  const cart = { productIds: request.items.map(({ productId }) => productId), customerId: origin.customerId };
  const ranking = await rememberedAnswer(services, recommendationAgent, topicOf(services, cart));
  return ranking ? { ...checkout, suggestions: await stillOnOffer(services, cart, ranking) } : checkout;
}

async function suggestionsFor(services: Services, cart: Cart, occasion: Occasion): Promise<Suggested[]> {
  const question = { ...topicOf(services, cart), ...occasion };
  const advice = services.models.modelFor(recommendationAgent.name)
    ? await consultModel(services, recommendationAgent, { ...cart, count: CANDIDATES }, question)
    : undefined;
  if (advice?.kind === 'answered') return stillOnOffer(services, cart, advice.answer);
  const options = { subject: occasion.subject, fallbackReason: advice?.reason };
  const { facts } = await runHere(services, recommendationAgent, { ...cart, count: SUGGESTIONS }, options);
  return facts?.candidates.map(suggested) ?? [];
}

/** A remembered ranking is held against today's candidates, which also fill the place of any that sold out. */
async function stillOnOffer(
  { recommender }: Services,
  cart: Cart,
  { suggestions }: Ranking,
): Promise<Suggested[]> {
  const candidates = await recommender.candidates(cart, CANDIDATES);
  const ranked = suggestions.flatMap((pick) =>
    candidates.filter(({ productId }) => productId === pick.productId).map((own) => ({ ...own, ...pick })),
  );
  const rest = candidates.filter(({ productId }) => !ranked.some((pick) => pick.productId === productId));
  return [...ranked, ...rest].slice(0, SUGGESTIONS).map(suggested);
}

function topicOf({ secret }: Services, cart: Cart): Topic {
  return { topic: cartKey(secret, cart), lastsMs: RANKING_LASTS_MS };
}

function suggested({ productId, familyId, title, price, reason }: Candidate): Suggested {
  return { productId, familyId, title, price, reason };
}
