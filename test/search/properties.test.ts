import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { figuresOf } from '../../src/catalog/search/figures.ts';
import { bestFirst } from '../../src/catalog/search/ranking.ts';
import { slipsBetween } from '../../src/catalog/search/spelling.ts';
import { plain } from './products.ts';

const SEEDED = { seed: 1, numRuns: 300 };

test('ranking agrees with a stable sort', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(5), { maxLength: 60 }), (scores) => {
      const sorted = [...scores.keys()].sort((a, b) => Number(scores[b]) - Number(scores[a]));
      expect([...bestFirst([...scores.keys()], scores)]).toEqual(sorted);
    }),
    SEEDED,
  );
});

test('two words are one slip apart exactly when one edit turns the first into the second', () => {
  const word = fc.string({ unit: fc.constantFrom('a', 'b'), maxLength: 5 });
  const editsOf = (text: string) =>
    [...`${text} `].flatMap((_, at) => {
      const [head, tail] = [text.slice(0, at), text.slice(at)];
      const swapped = tail.charAt(1) + tail.charAt(0) + tail.slice(2);
      const typed = ['a', 'b'].flatMap((letter) => [letter + tail, letter + tail.slice(1)]);
      return [tail.slice(1), swapped, ...typed].map((end) => head + end);
    });
  fc.assert(
    fc.property(word, word, (a, b) => {
      expect(slipsBetween(a, b, 1)).toBe(a === b ? 0 : editsOf(a).includes(b) ? 1 : Infinity);
    }),
    SEEDED,
  );
});

test("a family's price can be paid while it is in stock, and selling out never moves the merchant's", () => {
  const variant = fc
    .record({ price: fc.nat(9999), stock: fc.nat(2), reserved: fc.nat(1) })
    .map((fields) => ({ ...plain('variant', 'Variant'), ...fields }));
  fc.assert(
    fc.property(fc.array(variant, { minLength: 1 }), (variants) => {
      const figures = figuresOf(variants, 0);
      const buyable = variants.filter(({ stock, reserved }) => stock > reserved).map(({ price }) => price);
      expect(figures?.inStock).toBe(buyable.length > 0);
      expect(figures?.price).toBe(buyable.length > 0 ? Math.min(...buyable) : figures?.lowestPrice);
      const soldOut = variants.map((each) => ({ ...each, stock: 0 }));
      expect(figuresOf(soldOut, 0)).toMatchObject({ lowestPrice: figures?.lowestPrice, stock: 0 });
    }),
    SEEDED,
  );
});
