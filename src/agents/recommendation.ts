import { z } from 'zod';
import { findProducts } from '../catalog/product-store.ts';
import { MAX_LINES } from '../checkout/checkout.ts';
import { deriveId } from '../secrets/tokens.ts';
import { defineAgent } from './agent.ts';
import { defineTool } from './tools/tool.ts';

export const SUGGESTIONS = 3;
export const CANDIDATES = 10;
const MAX_TITLES = 20;
/** A reason is shown to the buyer, so a model may put no link, markup, figure or offer in it. */
const CLAIM = /[\d%<>@\p{Sc}\p{Cc}]|:\/\/|\w\.\w|\b(free|discount|sale|off|coupon|code)\b/iu;

const cart = z.strictObject({
  productIds: z.array(z.string()).max(MAX_LINES),
  customerId: z.string().optional(),
  count: z.int().min(SUGGESTIONS).max(CANDIDATES).default(CANDIDATES),
});

const candidate = z.object({
  productId: z.string(),
  familyId: z.string().optional(),
  title: z.string(),
  category: z.string().optional(),
  price: z.int(),
  score: z.number(),
  reason: z.string(),
});

export type Cart = z.output<typeof cart>;
export type Candidate = z.output<typeof candidate>;

/** Stands for the cart and its buyer, so that no model sees a buyer's id and no buyer gets another's answer. */
export function cartKey(secret: string, { productIds, customerId = '' }: Omit<Cart, 'count'>): string {
  return deriveId(secret, 'cart', customerId, ...[...new Set(productIds)].sort());
}

export const findCandidates = defineTool({
  name: 'find_candidates',
  description: "Products in stock that suit a cart, from what sells together, the buyer's history and text.",
  scope: 'recommendations:read',
  effect: 'read',
  input: cart,
  output: z.object({ key: z.string(), inCart: z.array(z.string()), candidates: z.array(candidate) }),
  async run({ count, ...question }, { services: { recommender, database, secret } }) {
    // Only a model, which gets more candidates than it may keep, has a use for the titles.
    const titled = await findProducts(
      database.read,
      count > SUGGESTIONS ? question.productIds.slice(0, MAX_TITLES) : [],
    );
    return {
      key: cartKey(secret, question),
      inCart: [...titled.values()].map(({ title }) => title),
      candidates: await recommender.candidates(question, count),
    };
  },
});

const text = z.string().max(1000);

/** ARAG: retrieval, then understanding and alignment in parallel, then a summary, then the ranker. */
export const recommendationAgent = defineAgent({
  name: 'recommendation',
  input: cart,
  scopes: ['recommendations:read'],
  perceive: (input, use) => use(findCandidates, input),
  topicOf: ({ key }) => key,
  policy: ({ candidates }) => ({
    suggestions: candidates.slice(0, SUGGESTIONS).map(({ productId, reason }) => ({ productId, reason })),
  }),

  consultations: [
    [
      {
        name: 'understanding',
        instructions:
          "From the cart and the candidates' reasons, say in two sentences what this buyer is after.",
        answer: z.object({ intent: text }),
      },
      {
        name: 'alignment',
        instructions: 'Score from 0 to 1 how well each candidate complements the cart.',
        answer: z.object({
          scores: z.array(z.object({ productId: text, score: z.number().min(0).max(1) })).max(CANDIDATES),
        }),
      },
    ],
    [
      {
        name: 'summary',
        instructions: "Summarize which of the well-aligned candidates serve the buyer's intent, and why.",
        answer: z.object({ summary: text }),
      },
    ],
  ],
  instructions:
    'Rank the three candidates that best complement the cart, going by the notes, and prefer variety. Give the buyer a reason of at most twelve words for each, with no number, price, offer or link.',
  answer: z.object({ suggestions: z.array(z.object({ productId: z.string(), reason: z.string().min(1) })) }),
  objectionTo({ suggestions }, { candidates }) {
    const needed = Math.min(SUGGESTIONS, candidates.length);
    const distinct = new Set(suggestions.map(({ productId }) => productId)).size;
    if (suggestions.length !== needed || distinct !== needed)
      return `It must name ${needed} different products.`;
    for (const { productId, reason } of suggestions) {
      const own = candidates.find((each) => each.productId === productId);
      if (!own) return 'It names a product that is not a candidate.';
      if (reason !== own.reason && (reason.length > 120 || CLAIM.test(reason)))
        return 'A reason is too long, or holds a number, an offer or a link.';
    }
    return undefined;
  },
});
