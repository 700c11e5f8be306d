import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { pino } from 'pino';
import { toDecimal } from '../../src/money/currency.ts';
import { price } from '../../src/pricing/price.ts';
import { builtInSystems } from '../../src/systems/built-in.ts';
import { OwnSystems } from '../../src/systems/own-systems.ts';
import { recall, Unanswered } from '../../src/systems/recall.ts';
import { addressAt, NOW, productWith, shopWith } from '../pricing/fixtures.ts';

const QUESTIONS = {
  stock: { items: [{ productId: 'a' }] },
  shipping: {},
  tax: { lines: [{ amount: 1000 }], shipping: 500 },
  orders: {},
};

function ask(name, answer: unknown, currency = 'USD') {
  const endpoints = { [name]: typeof answer === 'function' ? answer : () => answer };
  const timeouts = { quoteTimeout: 50, orderTimeout: 50 };
  const systems = new OwnSystems(endpoints, timeouts, builtInSystems(shopWith({})), pino({ enabled: false }));
  return systems.ask(name, { ...QUESTIONS[name], currency }, 'key');
}

const option = (fields: object) => ({ options: [{ id: 'post', title: 'Post', price: 1, ...fields }] });
const item = (fields: object) => ({ items: [{ productId: 'a', stock: 1, ...fields }] });

describe('an amount', () => {
  test('reads the same as an integer and as a decimal string, in any currency', () =>
    fc.assert(
      fc.asyncProperty(fc.nat(), fc.constantFrom('USD', 'JPY', 'KWD'), async (amount, currency) => {
        for (const given of [amount, toDecimal(amount, currency)]) {
          expect((await ask('shipping', option({ price: given }), currency)).options[0].price).toBe(amount);
        }
      }),
      { seed: 1, numRuns: 50 },
    ));

  test.each([4.99, '499', '4,99', '4.999', '$4.99', '', '-1.00', -1, 1e15, NaN, null, undefined, true])(
    'is never guessed from %p',
    (given) => expect(ask('shipping', option({ price: given }))).rejects.toThrow('options.0.price'),
  );
});

test.each([
  ['tax', undefined, 'top level'],
  ['tax', {}, 'lines'],
  ['tax', { lines: [72] }, 'shipping'],
  ['tax', { lines: [null], shipping: 0 }, 'lines.0'],
  ['tax', { lines: [72, 72], shipping: 0 }, 'one for each line'],
  ['tax', { lines: ['72.00'], shipping: 0 }, 'no tax above the amount'],
  ['tax', { lines: [72], shipping: 501 }, 'at most 500'],
  ['tax', { needs: 'luck' }, 'needs'],
  ['shipping', { error: 'down' }, 'options'],
  ['shipping', { options: [...option({}).options, ...option({}).options] }, 'each id once'],
  ['shipping', option({ id: 'digital' }), 'kept for digital goods'],
  ['shipping', option({ type: 'pickup' }), 'has a location'],
  ['shipping', option({ days: [5, 3] }), 'fewest first'],
  ['stock', { items: [] }, 'each item that was asked'],
  ['stock', item({ productId: 'b' }), 'each item that was asked'],
  ['stock', item({ stock: null }), 'whole number'],
  ['stock', item({ stock: 1.5 }), 'items.0.stock'],
  ['stock', item({ prise: 100 }), 'prise'],
  ['orders', {}, 'status'],
  ['orders', { status: 'rejected' }, 'reason'],
])('the %s answer %j is refused', (name, answer, cause) => expect(ask(name, answer)).rejects.toThrow(cause));

test('a module that never answers is told to stop, and is not waited for', async () => {
  let signal: AbortSignal;
  const never = (_question, call) => new Promise(() => (signal = call.signal));
  await expect(ask('tax', never)).rejects.toThrow("The shop's tax system failed: no answer within 50 ms");
  expect(signal.aborted).toBe(true);
});

describe("pricing with the shop's own tax", () => {
  /** Prices once to learn the question, and returns a way to price with this answer to it. */
  function answering(answer: object, included = false) {
    const rules = shopWith({ systems: { tax: './tax.ts' }, tax: { included, rates: [] } });
    const gathered = {};
    const quote = (quantity = 1) => {
      const items = [{ productId: 'item', quantity, product: productWith({}) }];
      const request = { items, address: addressAt('US/CA/95814'), preselectShipping: true };
      return price(rules, request, {
        items,
        usedUpCodes: new Set(),
        now: NOW,
        systems: recall(rules, gathered),
      });
    };
    try {
      quote();
    } catch (error) {
      gathered[(error as Unanswered).digest] = answer;
    }
    return quote;
  }

  test('uses an answer only for the question that it was given to', () => {
    const quote = answering({ lines: [123], shipping: 0 });
    expect(quote().totals).toMatchObject({ tax: 123, total: 10_123 });
    expect(() => quote(2)).toThrow(Unanswered);
  });

  test('adds nothing when prices include tax', () => {
    const { totals } = answering({ lines: [123], shipping: 0 }, true)();
    expect(totals).toMatchObject({ tax: 0, includedTax: 123, total: 10_000 });
  });

  test('cannot be paid while the system needs more of the address', () => {
    const { problems } = answering({ needs: 'postalCode' })();
    expect(problems).toMatchObject([{ code: 'invalid', subject: { field: 'address', part: 'postalCode' } }]);
  });
});

describe('shop.yaml', () => {
  test.each(['https://erp.internal/tax', 'http://localhost:4700/tax', 'http://[::1]/tax'])(
    'takes %s',
    (url) => expect(shopWith({ systems: { tax: url } }).systems.tax).toEqual({ url }),
  );

  test.each([
    [{ tax: 'http://erp.internal/tax' }, 'must use HTTPS'],
    [{ tax: 'https://user:password@erp.internal/tax' }, 'credentials'],
    [{ tax: 'erp.internal/tax' }, 'URL of a hook, or the path of a module'],
    [{ stock: './systems.ts' }, 'Set systems.orders too'],
  ])('refuses %j', (systems, cause) => expect(() => shopWith({ systems })).toThrow(cause));
});
