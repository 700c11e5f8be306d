import type { Sellable } from '../../catalog/product.ts';
import { bestFirst } from '../../catalog/search/ranking.ts';
import type { Basket } from '../basket.ts';
import type { RecommendationQuestion } from '../recommender.ts';

const HISTORY_WEIGHT = 0.5;

/** Product ids from best to worst, without the cart's. */
export type Method = (question: RecommendationQuestion) => Iterable<string> | Promise<Iterable<string>>;

/** Sparse, by a product's place in the list. */
type Scores = Map<number, number>;

/** The textbook methods. They share no scoring with the recommender, so that a change to it cannot move them. */
export function baselines(products: readonly Sellable[], baskets: readonly Basket[]): Record<string, Method> {
  const places = new Map(products.map(({ id }, place) => [id, place]));
  const placesOf = (ids: readonly string[]): number[] => ids.flatMap((id) => places.get(id) ?? []);
  const bought: Scores = new Map();
  const boughtBy = new Map<string | undefined, Scores>();
  const basketsWith = products.map((): number[][] => []);
  for (const { productIds, customerId } of baskets) {
    const basket = placesOf(productIds);
    for (const place of basket) {
      add(bought, place, 1);
      if (customerId !== undefined) add(scoresAt(boughtBy, customerId), place, 1);
      basketsWith[place]?.push(basket);
    }
  }
  const { wordsIn, titlesWith } = tfIdfOf(products);

  type Scorer = (scores: Float64Array, cart: number[], customerId: string | undefined) => void;
  const method = (score: Scorer): Method =>
    function* ({ productIds, customerId }) {
      const cart = placesOf(productIds);
      const scores = new Float64Array(products.length);
      score(scores, cart, customerId);
      for (const place of bestFirst([...places.values()], scores))
        if (!cart.includes(place)) yield products[place]?.id ?? '';
    };

  // The cosines of the cart's products with each other one, summed. Going by basket needs no table of pairs.
  const together: Scorer = (scores, cart) => {
    const shares = new Map<number[], number>();
    for (const line of cart) {
      for (const basket of basketsWith[line] ?? []) add(shares, basket, 1 / Math.sqrt(bought.get(line) ?? 1));
    }
    for (const [basket, share] of shares)
      for (const place of basket) scores[place] = (scores[place] ?? 0) + share;
    for (const [place, count] of bought) scores[place] = (scores[place] ?? 0) / Math.sqrt(count);
    for (const line of cart) scores[line] = 0;
  };

  return {
    popularity: method((scores) => addScaled(scores, bought, 1)),
    tfidf: method((scores, cart) => {
      for (const line of cart)
        wordsIn[line]?.forEach((weight, word) => addScaled(scores, titlesWith.get(word), weight));
    }),
    cooccurrence: method(together),
    cooccurrence_history: method((scores, cart, customerId) => {
      together(scores, cart, customerId);
      const own = boughtBy.get(customerId);
      const highest = scores.reduce((a, b) => Math.max(a, b), 0) || 1;
      addScaled(scores, own, (HISTORY_WEIGHT * highest) / Math.max(1, ...(own?.values() ?? [])));
    }),
  };
}

/** Each title as a unit vector, and the same weights by word. */
function tfIdfOf(products: readonly Sellable[]): {
  wordsIn: Map<string, number>[];
  titlesWith: Map<string, Scores>;
} {
  const titlesWith = new Map<string, Scores>();
  const titles = products.map(({ title }) => title.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) ?? []);
  titles.forEach((words, place) => words.forEach((word) => add(scoresAt(titlesWith, word), place, 1)));
  const wordsIn = titles.map((words, place) => {
    const weights = [...new Set(words)].map((word): [string, number] => {
      const counts = scoresAt(titlesWith, word);
      return [word, (counts.get(place) ?? 0) * (1 + Math.log((1 + titles.length) / (1 + counts.size)))];
    });
    const length = Math.hypot(...weights.map(([, weight]) => weight));
    for (const [word, weight] of weights) scoresAt(titlesWith, word).set(place, weight / length);
    return new Map(weights.map(([word, weight]) => [word, weight / length]));
  });
  return { wordsIn, titlesWith };
}

function add<Key>(totals: Map<Key, number>, key: Key, amount: number): void {
  totals.set(key, (totals.get(key) ?? 0) + amount);
}

function addScaled(scores: Float64Array, more: Scores | undefined, factor: number): void {
  more?.forEach((value, place) => (scores[place] = (scores[place] ?? 0) + value * factor));
}

function scoresAt<Key>(table: Map<Key, Scores>, key: Key): Scores {
  const scores = table.get(key) ?? new Map<number, number>();
  table.set(key, scores);
  return scores;
}
