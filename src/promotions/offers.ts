import { consultModel, type Occasion } from '../agents/runs/consult.ts';
import { runHere } from '../agents/runs/run-here.ts';
import { findProducts } from '../catalog/product-store.ts';
import type { Offer } from '../pricing/quote.ts';
import type { Services } from '../services.ts';
import { promotionAgent, promotionSignals } from './agent.ts';
import { isPromotable } from './floor.ts';
import { findOfferOfDay, settleOfferOfDay } from './promotion-store.ts';
import { DAY_MS } from './signals.ts';

const ADVICE_LASTS_MS = 7 * DAY_MS;

/** The promotions on products that have just entered a checkout. */
export async function offersOn(
  services: Services,
  productIds: string[],
  occasion: Occasion,
): Promise<Offer[]> {
  const { database, shop, models } = services;
  if (!shop.promotions.enabled) return [];
  const products = [...(await findProducts(database.read, productIds)).values()];
  const decide = models.modelFor(promotionAgent.name) ? offerOfDay : offerByPolicy;
  const offers = await Promise.all(
    products
      .filter((product) => product.kind !== 'family' && isPromotable(shop, product))
      .map(async ({ id }) => ({ productId: id, percent: await decide(services, id, occasion) })),
  );
  return offers.filter(({ percent }) => percent > 0);
}

async function offerByPolicy(
  services: Services,
  productId: string,
  { subject }: Occasion,
  fallbackReason?: string,
): Promise<number> {
  return (
    (await runHere(services, promotionAgent, { productId }, { subject, fallbackReason })).result?.percent ?? 0
  );
}

/**
 * A model may answer differently each time, or late. So the first offer of a day stands for everyone,
 * and opening another checkout wins nothing. A late answer counts from the next day.
 */
async function offerOfDay(services: Services, productId: string, occasion: Occasion): Promise<number> {
  const { database, toolbox } = services;
  const context = { services, caller: occasion.subject, scopes: promotionAgent.scopes };
  const situation = await toolbox.call(promotionSignals, { productId }, context);
  if (situation.kind !== 'ok' || situation.output.allowedPercents.length === 1) return 0;

  const topic = promotionAgent.topicOf(situation.output);
  const day = Math.floor(Date.now() / DAY_MS);
  const standing = await findOfferOfDay(database.read, day, topic);
  if (standing !== undefined) return standing;

  const advice = await consultModel(
    services,
    promotionAgent,
    { productId },
    { ...occasion, topic, lastsMs: ADVICE_LASTS_MS },
  );
  const percent =
    advice.kind === 'answered'
      ? advice.answer.percent
      : await offerByPolicy(services, productId, occasion, advice.reason);
  return database.transaction((sql) => settleOfferOfDay(sql, day, topic, percent));
}
