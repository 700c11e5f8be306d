import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { variantId } from '../../src/catalog/import/ids.ts';
import { PriceReader } from '../../src/catalog/import/prices.ts';
import { MAX_PRODUCT_ID_LENGTH } from '../../src/catalog/product.ts';
import { UserError } from '../../src/errors.ts';
import { minorDigits } from '../../src/money/currency.ts';
import { sample, shopifyCsv, useShop } from './import-fixture.ts';

const shop = useShop();
const seed = 1;

it('reads a price as any locale writes it, or calls it ambiguous', () => {
  const locales = fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'en-IN');
  const amounts = fc.oneof(fc.nat(2_000_000), fc.nat());
  fc.assert(
    fc.property(amounts, fc.constantFrom('USD', 'JPY', 'KWD'), locales, (amount, currency, locale) => {
      const digits = minorDigits(currency);
      const price = (amount / 10 ** digits).toLocaleString(locale, { minimumFractionDigits: digits });
      const read = () =>
        new PriceReader([{ row: 1, id: 'a', active: true, price }], { currency }).read(1, '', price);
      if (currency === 'KWD' && /^[1-9]\d{0,2},\d{3}$/.test(price)) expect(read).toThrow('ambiguous');
      else expect(read()).toBe(amount);
    }),
    { seed, numRuns: 1000 },
  );
});

it('gives different option values different ids, within the length limit', () => {
  const values = fc.oneof(
    fc.string({ unit: fc.constantFrom(...'a1 _-./+"é'), minLength: 1, maxLength: 3 }),
    fc.string({ minLength: 1, maxLength: 3 }).map((end) => 'a'.repeat(300) + end),
  );
  const distinct = fc.uniqueArray(values, {
    minLength: 50,
    selector: (value) => value.toLowerCase().replace(/\s+/g, ' '),
  });
  fc.assert(
    fc.property(distinct, (options) => {
      const ids = options.map((value) => variantId('tee', [value]));
      expect(new Set(ids).size).toBe(ids.length);
      expect(Math.max(...ids.map((id) => id.length))).toBeLessThanOrEqual(MAX_PRODUCT_ID_LENGTH);
    }),
    { seed },
  );
});

it('keeps each id with its price, whichever other rows there are and in whatever order', async () => {
  const rows = ['tee', 'tee-s', 'mug'].flatMap((handle, h) =>
    ['Default Title', 'S', 'S+', 'M'].map((size, s) => `${handle},T,Size,${size},SAME,${10 * h + s + 1},1`),
  );
  const { items: all } = await shop.read(shopifyCsv(...rows));
  expect(all).toHaveLength(rows.length);
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(rows, { minLength: 1 }), async (some) => {
      const { items } = await shop.read(shopifyCsv(...some));
      expect(items).toHaveLength(some.length);
      expect(all).toEqual(expect.arrayContaining(items));
    }),
    { seed },
  );
});

it.each([
  'shopify.csv',
  'woocommerce.csv',
  'magento.csv',
  'google.tsv',
  'google-atom.xml',
  'openai.jsonl',
  'acp.json',
])('reads or refuses a damaged %s, and never crashes', async (name) => {
  const text = await sample(name);
  const inserts = fc.string({ unit: fc.constantFrom(...'",;\t\n<>{}[]:=|0-'), maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(fc.nat(text.length), fc.nat(30), inserts, async (at, cut, insert) => {
      const outcome = await shop
        .read(text.slice(0, at) + insert + text.slice(at + cut))
        .catch((error) => error);
      if ('items' in outcome)
        expect(outcome.items.every(({ price }) => Number.isSafeInteger(price))).toBe(true);
      else expect(outcome).toBeInstanceOf(UserError);
    }),
    { seed, numRuns: 150 },
  );
});
