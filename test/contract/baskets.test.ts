import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { evertill } from '../support/processes.ts';

const BASKETS = join('..', 'shared', 'data', 'baskets');

test('on real baskets the recommender leads baselines that match their known figures', async () => {
  const files = ['--products', join(BASKETS, 'products.csv'), '--baskets', join(BASKETS, 'baskets.csv')];
  const results = JSON.parse(
    (await evertill(['eval', 'recommendations', ...files, '--seed', '42', '--json'])).stdout,
  );
  const known = { popularity: 0.015, tfidf: 0.088, cooccurrence: 0.14, cooccurrence_history: 0.149 };
  for (const [method, ndcg5] of Object.entries(known)) expect(results[method].ndcg5).toBeCloseTo(ndcg5, 2);
  expect(results.evertill.ndcg5).toBeGreaterThan(2 * results.tfidf.ndcg5);
  expect(results.evertill.ndcg5).toBeGreaterThan(1.15 * results.cooccurrence_history.ndcg5);
}, 180_000);
