import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { pointsFor, pointsHeld } from '../../src/loyalty/points.ts';
import { widgetDocument } from '../../src/widget/document.ts';
import { progressOf } from '../../src/widget/progress.ts';
import { widgetSchema } from '../../src/widget/settings.ts';
import { themeCss } from '../../src/widget/theme.ts';
import { choicesOf } from '../../web/widget/variants.ts';

const SEEDED = { seed: 9, numRuns: 200 };

function orderOf({ total = 5000, payment = 'captured', amount = total, refunds = [], ...rest } = {}) {
  return {
    id: 'ord_1',
    status: 'confirmed',
    points: 400,
    payment: { status: payment, amount },
    refunds: refunds.map((refund) => (refund.status ? refund : { status: 'succeeded', amount: refund })),
    checkout: { status: 'completed', quote: { currency: 'USD', totals: { total } } },
    ...rest,
  };
}

describe('points', () => {
  test.each([
    ['USD', 'c1', 379],
    ['JPY', 'c1', 37_990],
    ['KWD', 'c1', 37],
    ['USD', undefined, 0],
  ])('in %s, customer %s earns %d for the goods after discounts', (currency, customerId, points) => {
    const lines = [{ subtotal: 4999, promotion: 1000, discountShare: 200 }];
    expect(pointsFor({ origin: { customerId }, quote: { currency, lines } }, { pointsPerUnit: 10 })).toBe(
      points,
    );
  });

  test.each([
    [{}, 400],
    [{ payment: 'authorized' }, 0],
    [{ payment: 'capture_failed' }, 0],
    [{ amount: 2500 }, 200],
    [{ refunds: [1250] }, 300],
    [{ refunds: [{ status: 'pending', amount: 5000 }] }, 400],
    [{ dispute: { status: 'open', amount: 5000 } }, 400],
    [{ dispute: { status: 'lost', amount: 5000 }, refunds: [1000] }, 0],
  ])('an order with %j holds %d', (changes, points) => expect(pointsHeld(orderOf(changes))).toBe(points));

  test('refunds of any sizes never raise the points, and the last leaves none', () => {
    const parts = fc.array(fc.integer({ min: 1, max: 1e9 }), { minLength: 1 });
    const property = fc.property(parts, fc.integer({ min: 1, max: 1e12 }), (refunds, points) => {
      const total = refunds.reduce((a, b) => a + b);
      const held = [0, ...refunds].map((_, count) =>
        pointsHeld(orderOf({ total, points, refunds: refunds.slice(0, count) })),
      );
      expect(held).toEqual(held.toSorted((a, b) => b - a));
      expect([held[0], held.at(-1)]).toEqual([points, 0]);
    });
    fc.assert(property, SEEDED);
  });
});

describe('progress', () => {
  test.each([
    [{ payment: 'capturing' }, { stage: 'ordered', points: 0, pending_points: 400, is_moving: true }],
    [{ payment: 'capture_failed' }, { stage: 'held', points: 0, pending_points: 0 }],
    [{ payment: 'authorized', status: 'held' }, { stage: 'held' }],
    [
      { payment: 'voided', status: 'canceled' },
      { stage: 'ended', pending_points: 0 },
    ],
  ])('of an order with %j is %j', (changes, progress) => {
    const order = orderOf(changes);
    expect(progressOf(order.checkout, order)).toMatchObject(progress);
  });

  test.each([
    [{ status: 'paying' }, 'paying'],
    [{ status: 'expired' }, 'ended'],
    [{ status: 'ready', setback: { kind: 'declined', code: 'authentication_failed' } }, 'failed'],
  ])('of a checkout with %j is %s', (changes, stage) => {
    expect(progressOf({ ...orderOf().checkout, ...changes }, undefined).stage).toBe(stage);
  });
});

test('choosing from the top down reaches every variant of a sparse family, from any other', () => {
  const value = fc.constantFrom('a', 'b', 'c');
  const row = fc.record({
    option_values: fc.record({ color: value, size: value, fit: value }),
    in_stock: fc.boolean(),
  });
  const family = fc.uniqueArray(row, {
    minLength: 1,
    selector: (each) => JSON.stringify(each.option_values),
  });
  const property = fc.property(family, fc.nat(), (variants, start) => {
    for (const wanted of variants) {
      let chosen = variants[start % variants.length];
      for (const at of [0, 1, 2]) {
        const [option, choices] = choicesOf(variants, chosen)[at];
        chosen = choices.find((choice) => choice.value === wanted.option_values[option]).variant;
      }
      expect(chosen).toBe(wanted);
    }
  });
  fc.assert(property, SEEDED);
});

describe('settings', () => {
  test.each([
    [{ accent: 'green' }, /Write a color/],
    [{ accent: null }, /in quotes/],
    [{ font: 'serif; color: red' }, /list of fonts/],
    [{ css: '</style>' }, /must not hold/],
    [{ imageHosts: ['https://cdn.shop.example; script-src *'] }, /https origin/],
    [{ imageHosts: ['cdn.shop.example'] }, /https origin/],
    [{ imageHosts: ['https://cdn.shop.example:99999'] }, /valid origin/],
    [{ logo: 'https://cdn.shop.example/logo.png' }, /imageHosts/],
  ])('%j is refused', (settings, message) => {
    expect(widgetSchema.safeParse(settings).error.issues[0].message).toMatch(message);
  });

  test('text on an accent is black or white, by contrast', () => {
    const css = themeCss(widgetSchema.parse({ accent: '#1a237e', darkAccent: '#ffd54f' }));
    expect(css).toMatch(/#1a237e; --on-accent: #fff;.*\n.*'dark'.*#ffd54f; --on-accent: #000;/);
  });

  test("neither the shop's name nor the script can close an element", () => {
    const shop = { name: '"></title><b>', widget: widgetSchema.parse({}), loyalty: {} };
    const document = widgetDocument(shop, { script: '"<!--<script></script>"', style: '' }, 'openai');
    expect(document.match(/<\/?(script|title|b)\b|<!--/g)).toEqual([
      '<title',
      '</title',
      '<script',
      '</script',
    ]);
  });
});
