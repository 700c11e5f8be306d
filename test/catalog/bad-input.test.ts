import { describe, expect, it } from '@jest/globals';
import { importCatalog } from '../../src/catalog/import/import-catalog.ts';
import { UserError } from '../../src/errors.ts';
import { sample, shopifyCsv, useShop } from './import-fixture.ts';

const shop = useShop();

const priced = (...prices: string[]) => shopifyCsv(...prices.map((price, n) => `p${n},P,,,,"${price}",1`));

describe('files as people save them', () => {
  const semicolons = (text: string) =>
    text
      .replace(/"[^"]*"|,/g, (found) => (found === ',' ? ';' : found))
      .replace(/;(\d+)\.(\d\d)(?=;)/g, ';$1,$2');

  it.each<[string, (text: string) => string]>([
    ['a byte-order mark', (text) => `\uFEFF${text}`],
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['CR', (text) => text.replaceAll('\n', '\r')],
    ['no last line break', (text) => text.trimEnd()],
    ['semicolons and decimal commas', semicolons],
    ['upper-case headers', (text) => text.replace(/.*/, (header) => header.toUpperCase())],
    ['empty rows', (text) => text.replaceAll('\n', '\n,,,\n\n')],
    ['title rows', (text) => `Products, spring\n\n${text}`],
    ['decomposed accents', (text) => text.normalize('NFD')],
    ['typographic minus signs', (text) => text.replace(/,-(\d),/g, ',−$1,')],
    ['negatives in brackets', (text) => text.replace(/,-(\d),/g, ',($1),')],
    ['whole numbers with a point', (text) => text.replace(/(^|,)(\d\d?)(?=,)/gm, '$1$2.0')],
    ['a repeated header', (text) => text + text.replace(/\n[^]*/, '\n')],
  ])('reads %s like the clean file', async (_, change) => {
    for (const name of ['shopify.csv', 'woocommerce.csv', 'magento.csv']) {
      const clean = await shop.import(await sample(name));
      const changed = await shop.import(change(await sample(name)), { replaceStock: true });
      expect(changed.changes).toMatchObject({ added: [], changed: [], takenOffSale: [] });
      expect(changed.skipped).toHaveLength(clean.skipped.length);
    }
  });

  it('asks for the encoding of a file that is not UTF-8', async () => {
    const bytes = Buffer.from(await sample('shopify.csv'), 'latin1');
    await expect(shop.import(bytes)).rejects.toThrow('--encoding windows-1252');
    await shop.import(bytes, { encoding: 'windows-1252' });
    expect((await shop.products()).kettle.title).toBe('Café Kettle');
  });
});

describe('prices', () => {
  it.each<[string, string[], number[]]>([
    ['USD', ['$1,299.50', '1,299', 'US$5', '.5', '52.000000'], [129950, 129900, 500, 50, 5200]],
    ['EUR', ['1.299,50 €', '1.299', '1 299,00 EUR'], [129950, 129900, 129900]],
    ['JPY', ['￥１,９８０', '500'], [1980, 500]],
    ['KWD', ['1.250', '12'], [1250, 12000]],
    ['INR', ['₹1,23,456.00'], [12345600]],
  ])('reads %s', async (currency, written, amounts) => {
    const { items } = await shop.read(priced(...written), { currency });
    expect(items.map(({ price }) => price)).toEqual(amounts);
  });

  it('refuses an ambiguous price until it is told the decimal mark', async () => {
    await expect(shop.read(priced('20', '1,299'))).rejects.toThrow(/Row 3: the price "1,299" is ambiguous/);
    await expect(shop.read(priced('2.50', '2,50', '1.299'))).rejects.toThrow('Row 4');
    expect((await shop.read(priced('1,299'), { decimalMark: '.' })).items[0].price).toBe(129900);
  });

  it.each(['5.00 EUR', '€5.00', 'CA$5.00'])('refuses %s in a shop that sells in dollars', async (price) => {
    await expect(shop.import(priced('4.00', price))).rejects.toThrow(
      /Row 3: the price is in (EUR|€|CA\$), but/,
    );
    expect(await shop.products()).toEqual({});
  });

  it('refuses a second currency in one file', async () => {
    await expect(shop.read(priced('4.00 GBP', '5.00 EUR'))).rejects.toThrow('Row 3');
  });

  it("refuses a currency that is not the database's", async () => {
    await shop.import(priced('5'));
    await expect(shop.import(priced('5'), { currency: 'JPY' })).rejects.toThrow('sells in USD, not JPY');
  });

  it.each(['call us', '-5', '19.999', '1e3', '5-10', '1,2,3', '99999999999999999999'])(
    'skips %s',
    async (price) => {
      const { items, skipped } = await shop.read(priced('4.00', price));
      expect(items).toHaveLength(1);
      expect(skipped).toEqual([{ row: 3, reason: expect.stringContaining('the price') }]);
    },
  );

  it('gives nothing away unless asked to', async () => {
    const file = 'SKU,Name,Regular price,Sale price\nfree,Free,0,\nsale,Sale,5,0\nodd,Odd,5,6\n';
    const report = await shop.read(file);
    expect(report.items.map(({ price }) => price)).toEqual([0, 500, 500]);
    expect(report).toMatchObject({ purchasable: 2, warnings: [{ row: 2 }, { row: 3 }, { row: 4 }] });
    const allowed = await shop.read(file, { allowFree: true });
    expect(allowed).toMatchObject({ purchasable: 3, items: [{ price: 0 }, { price: 0 }, { price: 500 }] });
  });
});

describe('sale dates', () => {
  const endingOn = (date: string) =>
    `SKU,Name,Regular price,Sale price,Date sale price ends\na,A,5,4,"${date}"\n`;

  it.each<[string, number]>([
    ['2027-03-04', new Date(2027, 2, 5).getTime()],
    ['2027-03-04 0:00:00', new Date(2027, 2, 4).getTime()],
    ['2027-03-04 23:59:59', new Date(2027, 2, 5).getTime()],
    ['2027-03-04T16:00-0800', Date.UTC(2027, 2, 5)],
    ['4-Mar-27', new Date(2027, 2, 5).getTime()],
    ['March 4, 2027', new Date(2027, 2, 5).getTime()],
    ['04.03.2027', new Date(2027, 2, 5).getTime()],
    ['3/24/27, 2:30 PM', new Date(2027, 2, 24, 14, 30).getTime()],
  ])('ends a sale at %s', async (date, endsAt) => {
    await shop.import(endingOn(date));
    expect((await shop.products()).a.sale).toEqual({ price: 400, endsAt });
  });

  it('refuses an ambiguous date until it is told the order', async () => {
    await expect(shop.import(endingOn('3/4/2027'))).rejects.toThrow(/Row 2: .* --date-order/);
    await shop.import(endingOn('3/4/2027'), { dateOrder: 'dmy' });
    expect((await shop.products()).a.sale?.endsAt).toBe(new Date(2027, 3, 4).getTime());
  });

  it.each(['2027-02-30', 'soon', '46000', '2027-03-04 25:00'])('never takes %s for no end', async (date) => {
    await expect(shop.read(endingOn(date))).rejects.toThrow('is not a date');
  });
});

describe('files that are no whole catalog', () => {
  it.each([
    ['', 'is empty'],
    [shopifyCsv(), 'lists no product'],
    ['a,b\n1,2\n', 'reads Shopify, WooCommerce and Magento'],
    ['<html></html>', 'not recognised'],
    ['{"name": "x"}', 'not recognised'],
    [`${shopifyCsv('a,A,,,,5,1')}b,"B`, 'Row 3: a quote is never closed'],
    [`${shopifyCsv('a,A,,,,5,1')}b,B,,,,1`, 'Row 3: the file is cut short'],
  ])('refuses %j', async (content, message) => {
    const attempt = shop.import(content);
    await expect(attempt).rejects.toThrow(UserError);
    await expect(attempt).rejects.toThrow(message);
  });

  it.each(['google-atom.xml', 'openai.jsonl', 'acp.json'])(
    'refuses %s when it is cut short',
    async (name) => {
      await expect(shop.import((await sample(name)).slice(0, -12))).rejects.toThrow('cut short');
      expect(await shop.products()).toEqual({});
    },
  );

  it('names a file that is missing', async () => {
    await expect(importCatalog({ file: 'no-such.csv', dryRun: true })).rejects.toThrow(
      /no-such.csv .*ENOENT/,
    );
  });

  it('skips a row whose cells have shifted', async () => {
    const { skipped } = await shop.read(shopifyCsv('a,A,,,,5,1', 'b,B,,,,19,99,1'));
    expect(skipped).toEqual([{ row: 3, reason: expect.stringContaining('more cells than the header') }]);
  });
});
