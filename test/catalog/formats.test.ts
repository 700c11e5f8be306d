import { readFile } from 'node:fs/promises';
import { describe, expect, it } from '@jest/globals';
import { sample, shopifyCsv, useShop } from './import-fixture.ts';

const shop = useShop();

const LOCAL_WINDOW = { startsAt: new Date(2020, 2, 14).getTime(), endsAt: new Date(2098, 10, 26).getTime() };

describe('Shopify', () => {
  it('reads plain products, families and variants', async () => {
    const report = await shop.import(await sample('shopify.csv'));
    expect(report).toMatchObject({ format: 'shopify', plain: 2, families: 1, variants: 2, skipped: [] });
    const products = await shop.products();
    expect(products).toMatchObject({
      kettle: {
        kind: 'plain',
        title: 'Café Kettle',
        description: 'Pours slowly & well.\nSteel\n1.2 l',
        imageUrl: 'https://example.com/kettle.jpg',
        tags: ['steel', 'kitchen'],
        gtin: '00012345678905',
        price: 4990,
        cost: 2050,
        stock: 1200,
        weightGrams: 1250,
      },
      frame: { kind: 'family', description: 'A steel frame.', options: { Size: ['50 cm', '54 cm'] } },
      'frame--50_cm': {
        kind: 'variant',
        familyId: 'frame',
        title: 'Frame - 50 cm',
        sku: 'F-1',
        backorder: false,
      },
      'frame--54_cm': {
        optionValues: { Size: '54 cm' },
        sku: 'F-1',
        price: 134950,
        stock: -2,
        backorder: true,
      },
      guide: { active: false, stock: null, digital: true, taxClass: 'exempt' },
    });
    expect(products['frame--50_cm'].description).toBeUndefined();
  });

  it('reads the new headers', async () => {
    await shop.import(
      'Title,URL handle,Published on online store,Price,Compare-at price,Inventory tracker,Inventory quantity,' +
        'Continue selling when out of stock,Charge tax\nMug,mug,TRUE,14.00,20.00,shopify,0,CONTINUE,FALSE\n',
    );
    expect((await shop.products()).mug).toMatchObject({
      price: 1400,
      stock: 0,
      backorder: true,
      taxClass: 'exempt',
    });
  });

  it('sells no variant of a product whose status it cannot read', async () => {
    const { items, skipped } = await shop.read(
      'Handle,Title,Status,Option1 Value,Variant Price\ntee,Tee,soon,S,5\ntee,,,M,5\nmug,Mug,active,,5\n',
    );
    expect(items.map(({ id }) => id)).toEqual(['mug']);
    expect(skipped).toEqual([
      { row: 2, reason: expect.stringContaining('Status is "soon"') },
      { row: 3, reason: 'no usable row describes its product, "tee"' },
    ]);
  });

  it('keeps scripts out of descriptions, and other schemes out of addresses', async () => {
    await shop.import(
      'Handle,Title,Body (HTML),Image Src,Variant Price\nmug,Mug,<script>a()</script>Holds < 1 l,javascript:a(),5\n',
    );
    const { mug } = await shop.products();
    expect([mug.description, mug.imageUrl]).toEqual(['Holds < 1 l', undefined]);
  });

  it('stores a family whole, whatever its size', async () => {
    const rows = Array.from({ length: 2500 }, (_, size) => `big,Big,Size,${size},,5,1`);
    expect(await shop.import(shopifyCsv(...rows))).toMatchObject({ families: 1, variants: 2500 });
    expect(Object.keys(await shop.products())).toHaveLength(2501);
  });

  it('reads the demo catalog', async () => {
    const report = await shop.import(await readFile('examples/demo-shop/catalog.csv'));
    expect(report).toMatchObject({ skipped: [], warnings: [] });
    expect(await shop.products()).toMatchObject({
      'tee-classic': { kind: 'plain', stock: 500, active: true },
      'tee-striped--xl': { stock: 0 },
      mug: { kind: 'plain' },
      'care-guide': { digital: true, stock: null, taxClass: 'exempt' },
    });
  });
});

describe('WooCommerce', () => {
  it('reads simple products and variations, with what they inherit', async () => {
    const { format, items, skipped } = await shop.import(await sample('woocommerce.csv'));
    expect(format).toBe('woocommerce');
    expect(items.map(({ price }) => price)).toEqual([99950, 125000, 3000, 1999]);
    expect(skipped).toEqual([{ row: 7, reason: expect.stringContaining('"external"') }]);
    expect(await shop.products()).toMatchObject({
      coat: { kind: 'family', description: 'Warm.\nLined.' },
      'coat-s': { title: 'Écru Coat - S', taxClass: 'reduced-rate', weightGrams: 1500, sale: LOCAL_WINDOW },
      'woo-12': { familyId: 'coat', taxClass: 'standard', weightGrams: 1750 },
      lesson: { digital: true, stock: null, taxClass: 'exempt' },
      belt: { active: false, stock: 0 },
    });
  });

  it("divides a parent's stock among its variations", async () => {
    await shop.import(await sample('woocommerce.csv'));
    expect(await shop.products()).toMatchObject({ 'coat-s': { stock: 3 }, 'woo-12': { stock: 2 } });
  });
});

describe('Magento', () => {
  it('joins children to a configurable that comes after them', async () => {
    const { format, skipped } = await shop.import(await sample('magento.csv'));
    expect(format).toBe('magento');
    expect(skipped).toEqual([{ row: 5, reason: 'it overrides a product for one store view' }]);
    expect(await shop.products()).toMatchObject({
      TOP: { kind: 'family', title: 'Piqué Top', options: { Size: ['S', 'M'] }, category: 'Men > Tops' },
      'TOP-S': { price: 5250, sale: { price: 4525, ...LOCAL_WINDOW }, stock: 1500, weightGrams: 227 },
      'TOP-M': { stock: 0, backorder: true },
      VIDEO: { active: false, digital: true, stock: null, taxClass: 'exempt' },
    });
  });

  it('does not sell a hidden child that has lost its parent', async () => {
    const withoutParent = (await sample('magento.csv')).replace(/^TOP,.*\n/gm, '');
    expect(await shop.read(withoutParent)).toMatchObject({ plain: 3, purchasable: 0 });
  });
});

describe('feeds', () => {
  it('reads Google TSV, with the options that tell variants apart', async () => {
    expect(await shop.import(await sample('google.tsv'))).toMatchObject({
      format: 'google',
      plain: 1,
      variants: 2,
    });
    const products = await shop.products();
    expect(products).toMatchObject({
      'TV-22': { title: '22" TV', sale: { price: 99900, endsAt: Date.UTC(2098, 10, 26) }, stock: null },
      'J-8': { title: 'Crème Jeans - Navy / 8', familyId: 'group-J', stock: 0, weightGrams: 454 },
    });
    expect(products['J-10'].optionValues).toEqual({ Color: 'Navy', Size: '10' });
  });

  it("reads Atom, and takes neither Atom's id nor the price of shipping", async () => {
    await shop.import(await sample('google-atom.xml'));
    expect(await shop.products()).toMatchObject({
      LAMP: { price: 8000, description: 'Bright & warm.', url: 'https://example.com/lamp?a=1&b=2' },
      BULB: { price: 350, stock: 0 },
    });
  });

  it('reads RSS, and gives the line of a skipped item', async () => {
    const items = ['<g:id>A</g:id><g:price>5 EUR</g:price>', '<g:id>B</g:id>'].map(
      (item) => `<item>${item}</item>`,
    );
    expect(await shop.read(['<rss><channel>', ...items, '</channel></rss>'].join('\n'))).toMatchObject({
      currency: 'EUR',
      items: [{ id: 'A', price: 500 }],
      skipped: [{ row: 3, reason: 'it has no price' }],
    });
  });

  it('reads a flat OpenAI feed, as lines or as a list', async () => {
    const lines = await sample('openai.jsonl');
    expect(await shop.import(lines)).toMatchObject({ format: 'openai', families: 1 });
    expect(await shop.products()).toMatchObject({
      'S-9': { title: 'Névé Shoe - 9', stock: 42, sale: { price: 9999, ...LOCAL_WINDOW } },
      'S-10': { title: 'Névé Shoe, size 10', active: false },
    });
    expect((await shop.import(`[${lines.trim().replace('\n', ',')}]`)).changes?.unchanged).toBe(3);
  });

  it('reads an ACP feed, as a document or as lines', async () => {
    const document = await sample('acp.json');
    expect(await shop.import(document)).toMatchObject({ format: 'acp', families: 1, purchasable: 1 });
    expect(await shop.products()).toMatchObject({
      beret: { description: 'Felted wool.', options: { Color: ['Red', 'Blue'] } },
      'beret-blue': { price: 2199, stock: 0 },
    });
    const parsed = JSON.parse(document);
    for (const json of [parsed, parsed.products, parsed.products[0]]) {
      expect((await shop.import(JSON.stringify(json))).changes?.unchanged).toBe(3);
    }
  });

  it('skips an ACP variant whose amount is not in minor units', async () => {
    const { skipped } = await shop.read((await sample('acp.json')).replace('1999', '19.99'));
    expect(skipped).toEqual([{ row: 1, reason: expect.stringContaining('variants.0.price.amount') }]);
  });
});
