import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { stringify } from 'yaml';
import type { Stocked } from '../../src/catalog/product.ts';
import { parseShop } from '../../src/config/shop.ts';
import { price } from '../../src/pricing/price.ts';
import type { Quote } from '../../src/pricing/quote.ts';

const LINKS = { terms: 'https://shop.example/terms', privacy: 'https://shop.example/privacy' };
const ADDRESS = {
  name: 'Test Buyer',
  lineOne: '1 Test St',
  city: 'Berlin',
  postalCode: '10115',
  country: 'DE',
};

interface Wish {
  price: number;
  cost?: number;
  quantity: number;
  /** Handed to pricing as it is, as if the verifier had let anything through. */
  percent: number;
}

function quoteOf(wishes: Wish[], codes: object[], margin: number, vat = 0, enabled = true): Quote {
  const discounts = codes.map((code, index) => ({ ...code, code: `C${index}` }));
  const tax = { included: vat > 0, rates: [{ country: 'DE', percent: vat }] };
  const settings = {
    name: 'Test',
    currency: 'EUR',
    links: LINKS,
    tax,
    discounts,
    promotions: { enabled, margin },
  };
  const items = wishes.map(({ price, cost, quantity }, index) => {
    const basics = {
      kind: 'plain',
      title: 'Test item',
      active: true,
      stock: null,
      reserved: 0,
      taxClass: 'standard',
    };
    return {
      productId: `p${index}`,
      quantity,
      product: { ...basics, id: `p${index}`, price, cost } as Stocked,
    };
  });
  const offers = wishes.map(({ percent }, index) => ({ productId: `p${index}`, percent }));
  const request = { items, address: ADDRESS, discountCodes: discounts.map(({ code }) => code) };
  return price(parseShop(stringify(settings)), request, { items, offers, usedUpCodes: new Set(), now: 0 });
}

const wish = fc
  .record({
    price: fc.oneof(fc.integer({ min: 1, max: 300 }), fc.integer({ min: 1, max: 1e8 })),
    costShare: fc.option(fc.integer({ min: 0, max: 120 }), { nil: undefined }),
    quantity: fc.integer({ min: 1, max: 1000 }),
    percent: fc.oneof(fc.constantFrom(0, 5, 10, 15, 90, 100, -5), fc.double()),
  })
  .map(({ costShare, ...rest }) => ({
    ...rest,
    cost: costShare && Math.round((rest.price * costShare) / 100),
  }));
const code = fc.oneof(
  fc.record({ type: fc.constant('percent'), percent: fc.integer({ min: 1, max: 100 }) }),
  fc.record({ type: fc.constant('fixed'), amount: fc.integer({ min: 1, max: 1e7 }) }),
);

test('no cart, codes and model answer price a line below its floor', () => {
  const reached = { promoted: 0, atFloor: 0 };
  const property = fc.property(
    fc.array(wish, { minLength: 1, maxLength: 6 }),
    fc.array(code, { maxLength: 4 }),
    fc.integer({ min: 0, max: 60 }),
    fc.constantFrom(0, 7, 19, 27),
    (wishes, codes, margin, vat) => {
      const { lines, totals, discounts } = quoteOf(wishes, codes, margin, vat);
      lines.forEach((line, index) => {
        const { cost, quantity } = wishes[index] as Wish;
        const off = line.promotion + line.discountShare;
        expect(line.promotion * 100).toBeLessThanOrEqual(cost ? line.subtotal * 15 : 0);
        expect(Math.min(line.promotion, line.discountShare, line.subtotal - off)).toBeGreaterThanOrEqual(0);
        if (!cost || off === 0) return;
        const kept = BigInt(line.subtotal - off - line.includedTax) * BigInt(100 - margin);
        const needed = BigInt(cost * quantity) * 100n;
        expect(kept).toBeGreaterThanOrEqual(needed);
        reached.promoted += Number(line.promotion > 0);
        reached.atFloor += Number(kept - needed < 300 * quantity);
      });
      expect(totals.total).toBe(
        lines.reduce((sum, l) => sum + l.subtotal - l.promotion - l.discountShare + l.tax, 0),
      );
      expect(totals.discount).toBe(discounts.flatMap(({ shares }) => shares).reduce((a, b) => a + b, 0));
    },
  );
  fc.assert(property, { seed: 7, numRuns: Number(process.env.FLOOR_RUNS ?? 400) });
  expect(Math.min(reached.promoted, reached.atFloor)).toBeGreaterThan(50);
});

test.each([
  ['15% above the floor', { price: 1000, cost: 600, percent: 15 }, [], [150, 0]],
  ['an offer that would break the floor steps down', { price: 1000, cost: 740, percent: 15 }, [], [50, 0]],
  [
    'a code stops at the floor',
    { price: 1000, cost: 600, percent: 15 },
    [{ type: 'percent', percent: 50 }],
    [150, 100],
  ],
  ['no cost, no promotion', { price: 1000, percent: 15 }, [{ type: 'percent', percent: 50 }], [0, 500]],
])('%s', (_name, item, codes, [promotion, discount]) => {
  expect(quoteOf([{ ...item, quantity: 1 }], codes, 20).totals).toMatchObject({ promotion, discount });
});

test('with promotions off, codes know no floor', () => {
  const item = { price: 1000, cost: 900, percent: 0, quantity: 1 };
  expect(quoteOf([item], [{ type: 'percent', percent: 50 }], 20, 0, false).totals.discount).toBe(500);
});
