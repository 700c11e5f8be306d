import { expect, test } from '@jest/globals';
import { parseShop } from '../../src/config/shop.ts';

const SHOP = `name: Test
currency: JPY
links: { terms: 'https://shop.example/terms', privacy: 'https://shop.example/privacy' }
tax:
  rates:
    - { country: JP, percent: 10 }
    - country: US
      region: CA
      postcodes: ['90210']
      percent: 7.25
shipping:
  options:
    - id: post
      title: Post
      price: 500
discounts:
  - { code: ONE, type: fixed, amount: 100, startsAt: 2030-01-01, endsAt: 2030-02-01 }
`;

test('amounts are read in major units, and rates exactly', () => {
  const shop = parseShop(SHOP.replace('JPY', 'KWD'));
  expect(shop.shipping.options[0]?.bands).toEqual([{ price: 500_000 }]);
  expect(shop.tax.rates.map(({ percent }) => percent)).toEqual([100_000, 72_500]);
});

test.each([
  ['JPY', 'Yens', 'line 2, currency: Write an ISO 4217 code'],
  ['country: JP', 'country: Japan', 'line 6, tax.rates.0.country'],
  ['percent: 10', 'percent: 10, class: exempt', 'line 6, tax.rates.0.class: The class exempt'],
  ['region: CA', 'region: ON', 'line 8, tax.rates.1.region'],
  ["'90210'", '02134', 'line 9, tax.rates.1.postcodes.0: Write postcodes in quotes'],
  ['7.25', '7,25', 'line 10, tax.rates.1.percent: Write a percentage'],
  ['7.25', '-1', 'line 10, tax.rates.1.percent'],
  ['      title: Post\n', '', 'line 13, shipping.options.0.title: This setting is required'],
  ['price: 500', 'price: 4.99', 'line 15, shipping.options.0.price: Write an amount of JPY with at most 0'],
  ['price: 500', 'price: 500\n      freefrom: 5000', 'line 16, shipping.options.0.freefrom'],
  [
    'price: 500',
    'bands: [{ upToGrams: 900, price: 9 }, { upToGrams: 100, price: 1 }]',
    'line 15, shipping.options.0.bands: A band',
  ],
  ['type: fixed', 'type: bogof', 'line 17, discounts.0.type'],
  ['2030-02-01', '2030-01-01', 'line 17, discounts.0.endsAt: It must end after it starts'],
  ['  rates:', '\trates:', 'at line 5'],
])('%j written as %j names its line', (right, wrong, message) => {
  expect(() => parseShop(SHOP.replace(right, wrong))).toThrow(message);
});
