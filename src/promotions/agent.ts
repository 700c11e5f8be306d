import { z } from 'zod';
import { defineAgent } from '../agents/agent.ts';
import { defineTool, ToolRefusal } from '../agents/tools/tool.ts';
import { findProduct } from '../catalog/product-store.ts';
import { priceAt } from '../catalog/product.ts';
import { allowedPercents, isPromotable } from './floor.ts';
import { findCompetitorPrices } from './promotion-store.ts';
import { type Signals, signalsOf, signalsSchema } from './signals.ts';

const productInput = z.strictObject({ productId: z.string().min(1) });
const situation = z.object({
  productId: z.string(),
  title: z.string(),
  price: z.int(),
  signals: signalsSchema,
  allowedPercents: z.array(z.int()),
});

export type Situation = z.output<typeof situation>;

export const promotionSignals = defineTool({
  name: 'get_promotion_signals',
  description:
    "A product's stock, competition, season, life cycle and demand, and the discounts that its floor allows.",
  scope: 'pricing:read',
  effect: 'read',
  input: productInput,
  output: situation,
  async run({ productId }, { services: { database, shop, demand } }) {
    const product = await findProduct(database.read, productId);
    if (!product || product.kind === 'family')
      throw new ToolRefusal('There is no such plain product or variant.');
    const now = Date.now();
    const price = priceAt(product, now);
    const [rival] = await findCompetitorPrices(
      database.read,
      productId,
      now - shop.promotions.competitorPricesLast,
    );
    const sales = await demand.salesOf(productId, now);
    const signals = signalsOf(shop.promotions, product, { price, cheapestRival: rival?.price, sales, now });
    const mayCut = isPromotable(shop, product) && signals.stock === 'high' && signals.lifeCycle !== 'new';
    const allowed = mayCut ? allowedPercents(shop, product, price) : [0];
    return { productId, title: product.title.slice(0, 200), price, signals, allowedPercents: allowed };
  },
});

/** Each reason moves the offer this many points. */
function pressuresOf({ competition, season, lifeCycle, demand }: Signals): [string, number][] {
  const pressures: [boolean, string, number][] = [
    [competition === 'above', 'a competitor is cheaper', 10],
    [competition === 'at', 'a competitor is level', 5],
    [season === 'peak' || season === 'after', 'it is the season', 5],
    [lifeCycle === 'clearance', 'it is being cleared', 5],
    [demand === 'slowing', 'demand is slowing', 5],
    [demand === 'rising', 'demand is rising', -5],
  ];
  return pressures.flatMap(([holds, ...pressure]) => (holds ? [pressure] : []));
}

export const promotionAgent = defineAgent({
  name: 'promotion',
  input: productInput,
  scopes: ['pricing:read'],
  perceive: (input, use) => use(promotionSignals, input),
  topicOf: ({ title, ...situation }) => JSON.stringify(situation),
  policy({ signals, allowedPercents }) {
    const pressures = pressuresOf(signals);
    const wanted = pressures.reduce((total, [, points]) => total + points, 0);
    const percent = allowedPercents.findLast((allowed) => allowed <= wanted) ?? 0;
    const reasons = [
      ...pressures.map(([reason]) => reason),
      ...(percent < wanted ? ['no more is allowed'] : []),
    ];
    return { percent, reason: reasons.join('; ') || 'nothing calls for a discount' };
  },

  instructions:
    "You choose a shop's discount on one product, from allowedPercents. Give the least that will sell it. A cheaper competitor (competition: above), the season's peak or aftermath, clearance and slowing demand call for more; rising demand calls for less. Give your reason in one sentence.",
  answer: z.object({ percent: z.int(), reason: z.string().max(300) }),
  objectionTo: ({ percent }, { allowedPercents }) =>
    allowedPercents.includes(percent)
      ? undefined
      : `The percent must be one of ${allowedPercents.join(', ')}.`,
});
