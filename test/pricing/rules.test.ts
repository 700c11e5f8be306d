import { describe, expect, test } from '@jest/globals';
import { addressAt, type Basket, quoteFor, shopWith } from './fixtures.ts';

describe('tax', () => {
  const shop = shopWith({
    tax: {
      rates: [
        { country: 'US', region: 'NY', postcodes: ['100*'], percent: 8.875 },
        { country: 'US', region: 'NY', postcodes: ['10004'], percent: 1 },
        { country: 'US', region: 'NY', percent: 4 },
        { country: 'CA', percent: 5 },
        { country: 'CA', region: 'ON', percent: 13 },
        { country: 'DE', percent: 19 },
        { country: 'DE', class: 'books', percent: 7 },
      ],
    },
  });

  test.each([
    ['US/NY/12207', 'standard', 400],
    ['US/NY/10001', 'standard', 888],
    ['US/NY/10004', 'standard', 100],
    ['US/NY/10004-1234', 'standard', 100],
    ['usa/New York/10001', 'standard', 888],
    ['US/OR/97201', 'standard', 0],
    ['CA/AB', 'standard', 500],
    ['CA/ON', 'standard', 1300],
    ['DE', 'books', 700],
    ['DE', 'exempt', 0],
    ['CA/ON', 'books', 1300],
    ['FR', 'standard', 0],
  ])('100.00 to %s in the class %s bears %i', (place, taxClass, tax) => {
    expect(quoteFor(shop, [{ taxClass }], place)).toMatchObject({
      totals: { tax, total: 10_000 + tax },
      problems: [],
    });
  });

  test.each([
    ['US//10001', 'missing', 'region'],
    ['US/Nowhere/10001', 'invalid', 'region'],
    ['US/NY', 'missing', 'postalCode'],
    ['Nowhere', 'invalid', 'country'],
  ])('%s cannot be paid for: it is %s in its %s', (place, code, part) => {
    expect(quoteFor(shop, [{}], place).problems).toMatchObject([{ code, subject: { part } }]);
  });

  test('digital goods with no address are taxed at the billing one', () => {
    const request = { address: undefined, billingAddress: addressAt('DE') };
    expect(quoteFor(shop, [{ digital: true }], '', request).totals.tax).toBe(1900);
  });

  test.each([
    // Currency, shipping as written, the goods in minor units, included, and then the tax and the total.
    ['USD', 4.99, 1999, false, 250, 2748],
    ['USD', 4.99, 1999, true, 227, 2498],
    ['JPY', 500, 1005, false, 151, 1656],
    ['JPY', 500, 1005, true, 136, 1505],
    ['KWD', 1.255, 12_345, false, 1361, 14_961],
    ['KWD', 1.255, 12_345, true, 1236, 13_600],
  ])(
    '10%% in %s with shipping at %d on %i, included: %s',
    (currency, shipping, price, included, tax, total) => {
      const rules = shopWith({
        currency,
        tax: { included, rates: [{ country: 'US', percent: 10, shipping: true }] },
        shipping: { options: [{ id: 'post', title: 'Post', price: shipping }] },
      });
      const taxes = included ? { tax: 0, includedTax: tax } : { tax, includedTax: 0 };
      expect(quoteFor(rules, [{ price }]).totals).toMatchObject({ ...taxes, total });
    },
  );
});

describe('shipping', () => {
  const store = {
    name: 'Store',
    lineOne: '1 Example Street',
    city: 'Albany',
    region: 'NY',
    postalCode: '12207',
    country: 'US',
  };
  const shop = shopWith({
    tax: { rates: [{ country: 'US', region: 'NY', percent: 4 }] },
    discounts: [{ code: 'CENT', type: 'fixed', amount: 0.01 }],
    shipping: {
      notServed: [
        { country: 'US', region: 'HI' },
        { country: 'GB', postcodes: ['PA20*', 'E1 *', 'BT*', 'IV11AA'] },
      ],
      options: [
        {
          id: 'weight',
          title: 'By weight',
          to: [{ country: 'US' }],
          freeFrom: 200,
          bands: [
            { upToGrams: 1000, price: 5 },
            { upToGrams: 5000, price: 9 },
          ],
        },
        {
          id: 'value',
          title: 'By value',
          to: [{ country: 'GB' }],
          bands: [{ upToValue: 50, price: 7 }, { price: 3 }],
        },
        { id: 'collect', type: 'pickup', title: 'Collect', price: 0, location: store },
      ],
    },
  });

  test.each<[string, string, Basket, number]>([
    ["at a band's weight", 'US/CA', [{ weightGrams: 500, quantity: 2, price: 100 }], 500],
    ['a gram over it', 'US/CA', [{ weightGrams: 1001 }], 900],
    ['a cent below the threshold', 'US/CA', [{ price: 19_999 }], 500],
    ['at the threshold', 'US/CA', [{ price: 20_000 }], 0],
    ['with digital goods, which do not count', 'US/CA', [{}, { digital: true, weightGrams: 9000 }], 500],
    ["at a band's value", 'GB//N1 1AA', [{ price: 5000 }], 700],
    ['a cent over it', 'GB//N1 1AA', [{ price: 5001 }], 300],
    ['to PA2, which is not PA20', 'GB//PA2 0AB', [{}], 300],
    ['to E14, which is not E1', 'GB//E14 5AB', [{}], 300],
  ])('%s', (_, place, basket, fulfillment) => {
    expect(quoteFor(shop, basket, place)).toMatchObject({ totals: { fulfillment }, problems: [] });
  });

  test('the threshold counts the goods after discounts', () => {
    expect(quoteFor(shop, [{ price: 20_000 }], 'US/CA', { discountCodes: ['CENT'] }).totals.fulfillment).toBe(
      500,
    );
  });

  test.each<[string, number?]>([
    ['US/HI'],
    ['FR'],
    ['GB//pa200ab'],
    ['GB//E1 6AN'],
    ['GB//BT1 1AA'],
    ['GB//IV1 1AA'],
    ['US/CA', 5001],
  ])('%s is not served', (...[place, weightGrams]) => {
    expect(quoteFor(shop, [{ weightGrams }], place).problems).toMatchObject([{ code: 'not_served' }]);
  });

  test('a pickup is open to a place not served, and is taxed at the store', () => {
    const quote = quoteFor(shop, [{}], 'US/HI', { fulfillmentOptionId: 'collect' });
    expect(quote).toMatchObject({ totals: { tax: 400 }, problems: [] });
  });
});

describe('discounts', () => {
  const five = { type: 'fixed', amount: 5 };
  const shop = shopWith({
    tax: { rates: [{ country: 'US', percent: 10, shipping: true }] },
    shipping: { options: [{ id: 'post', title: 'Post', price: 10 }] },
    discounts: [
      { code: 'TENTH', type: 'percent', percent: 10 },
      { code: 'FIVE', ...five, minimum: 100 },
      { code: 'HUGE', type: 'fixed', amount: 1000 },
      { code: 'SHIP', type: 'free_shipping' },
      { code: 'SHIP2', type: 'free_shipping' },
      { code: 'BIG', ...five, minimum: 100.01 },
      { code: 'SOON', ...five, startsAt: '2030-06-16' },
      { code: 'OVER', ...five, endsAt: '2030-06-15T12:00:00Z' },
      { code: 'SPENT', ...five, maxUses: 1 },
    ],
  });
  const quoteWith = (discountCodes: string[], basket: Basket = [{}]) =>
    quoteFor(shop, basket, 'US', { discountCodes });

  test.each([
    [['TENTH'], 1000, 11_000],
    [['tenth', ' TENTH'], 1000, 11_000],
    [['TENTH', 'FIVE'], 1500, 10_450],
    [['FIVE', 'TENTH'], 1450, 10_505],
    [['HUGE'], 10_000, 1100],
    [['SHIP', 'SHIP2'], 1000, 11_000],
  ])('%j takes %i off 100.00 and 10.00 of shipping, before tax', (codes, discount, total) => {
    expect(quoteWith(codes).totals).toMatchObject({ discount, total });
  });

  test.each([
    ['BIG', 'minimum_not_met'],
    ['SOON', 'not_started'],
    ['OVER', 'expired'],
    ['SPENT', 'used_up'],
    ['NONE', 'unknown'],
  ])('%s is rejected as %s', (code, reason) => {
    expect(quoteWith([code])).toMatchObject({ rejectedCodes: [{ code, reason }], totals: { discount: 0 } });
  });

  test('a discount is shared by largest remainder, so an exempt line takes its part', () => {
    const { lines } = quoteWith(['FIVE'], [{ taxClass: 'exempt' }, {}, {}]);
    expect(lines.map(({ discountShare, tax }) => [discountShare, tax])).toEqual([
      [167, 0],
      [167, 983],
      [166, 983],
    ]);
  });

  test('a total of zero cannot be paid', () => {
    expect(quoteWith(['HUGE', 'SHIP'])).toMatchObject({
      totals: { total: 0 },
      problems: [{ code: 'invalid' }],
    });
  });
});
