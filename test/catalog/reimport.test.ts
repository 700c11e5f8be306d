import { describe, expect, it } from '@jest/globals';
import { saveProduct } from '../../src/catalog/product-store.ts';
import type { Database } from '../../src/db/database.ts';
import { shopifyCsv, useShop } from './import-fixture.ts';

const shop = useShop();

const [MUG, CAP, TEE_S, TEE_M] = [
  'mug,Mug,,,,14,10',
  'cap,Cap,,,,22,10',
  'tee,Tee,Size,S,,24,10',
  'tee,,,M,,24,10',
];
const WHOLE = shopifyCsv(MUG, CAP, TEE_S, TEE_M);

const sell = (id: string, units: number) =>
  shop.database.transaction((sql) => sql`UPDATE products SET stock = stock - ${units} WHERE id = ${id}`);

const stagedRows = () => shop.database.read`SELECT id FROM staged_products`;

/** The shop's database, with something happening before each of the import's transactions. */
const interrupted = (meanwhile: () => Promise<unknown>): Database => ({
  ...shop.database,
  transaction: (work) => meanwhile().then(() => shop.database.transaction(work)),
});

const onceStaged = (event: () => Promise<unknown>): Database => {
  let hasHappened = false;
  return interrupted(async () => {
    if (hasHappened || (await stagedRows()).length === 0) return;
    hasHappened = true;
    await event();
  });
};

describe('changes', () => {
  const NEXT = shopifyCsv(MUG.replace('14', '15'), TEE_S, TEE_M, 'tee,,,L,,24,10');
  const CHANGES = { added: ['tee--l'], changed: ['tee', 'mug'], takenOffSale: ['cap'], unchanged: 2 };

  it('shows in a dry run what the import then does', async () => {
    await shop.import(WHOLE);
    const before = await shop.products();
    expect((await shop.import(NEXT, { dryRun: true })).changes).toMatchObject(CHANGES);
    expect(await shop.products()).toEqual(before);
    expect((await shop.import(NEXT)).changes).toMatchObject(CHANGES);
    expect(await shop.products()).toMatchObject({ mug: { price: 1500 }, cap: { active: false, stock: 10 } });
    expect(await stagedRows()).toEqual([]);
  });

  it('puts a product back on sale when it is listed again', async () => {
    for (const file of [WHOLE, NEXT, WHOLE]) await shop.import(file);
    expect((await shop.products()).cap.active).toBe(true);
  });

  it('leaves alone what came from another source, or from none', async () => {
    await shop.import(WHOLE, { source: 'shop' });
    const { mug } = await shop.products();
    await shop.database.transaction((sql) => saveProduct(sql, { ...mug, id: 'by-hand' }));
    expect((await shop.import(shopifyCsv('pen,Pen,,,,2,1'))).changes?.takenOffSale).toEqual([]);
    expect((await shop.import(WHOLE, { source: 'shop' })).changes?.takenOffSale).toEqual([]);
  });

  it('refuses a file that has lost most of its rows, unless told what it is', async () => {
    await shop.import(WHOLE);
    const part = shopifyCsv(MUG);
    await expect(shop.import(part)).rejects.toThrow('would take 3 products off sale');
    expect((await shop.import(part, { dryRun: true })).refusal).toContain('--allow-shrink');
    expect((await shop.import(part, { keepMissing: true })).changes?.takenOffSale).toEqual([]);
    expect((await shop.import(part, { allowShrink: true })).changes?.takenOffSale).toHaveLength(4);
  });
});

describe('stock', () => {
  it('does not let a stale file restore sold units', async () => {
    await shop.import(WHOLE);
    await sell('mug', 4);
    const { changes } = await shop.import(WHOLE.replace('14', '15'));
    expect(changes?.stockKept).toBe(1);
    expect((await shop.products()).mug).toMatchObject({ price: 1500, stock: 6 });
    await shop.import(WHOLE, { replaceStock: true });
    expect((await shop.products()).mug.stock).toBe(10);
  });

  it.each([
    [false, 7],
    [true, 47],
  ])('keeps a sale made during the import (replaceStock: %s)', async (replaceStock, stock) => {
    await shop.import(WHOLE);
    await shop.database.transaction((sql) => sql`UPDATE products SET reserved = 2 WHERE id = 'mug'`);
    await shop.import(WHOLE.replace('14,10', '15,50'), {
      replaceStock,
      database: onceStaged(() => sell('mug', 3)),
    });
    expect((await shop.products()).mug).toMatchObject({ price: 1500, stock, reserved: 2 });
  });

  it("follows a feed's availability, until the product has a count", async () => {
    const stockAfter = async (availability: string) => {
      await shop.import(`id,title,price,availability\nA,A,5 USD,${availability}\n`);
      return (await shop.products()).A.stock;
    };
    expect([await stockAfter('in stock'), await stockAfter('out of stock')]).toEqual([null, 0]);
    expect([await stockAfter('in stock'), await stockAfter('out of stock')]).toEqual([null, 0]);
    const { A } = await shop.products();
    await shop.database.transaction((sql) => saveProduct(sql, { ...A, stock: 3 }));
    expect(await stockAfter('in stock')).toBe(3);
    await sell('A', 3);
    expect(await stockAfter('in stock')).toBe(0);
  });

  it('never takes a missing quantity for a count', async () => {
    const uncounted = 'Handle,Title,Variant Price,Variant Inventory Tracker\nmug,Mug,14,shopify\n';
    expect(await shop.import(uncounted)).toMatchObject({ purchasable: 0, warnings: [{ row: 2 }] });
    await shop.import(shopifyCsv(MUG));
    await shop.import(uncounted, { replaceStock: true });
    expect((await shop.products()).mug.stock).toBe(10);
  });
});

describe('ids', () => {
  it('keeps the id of a lone variant that gains a sibling', async () => {
    await shop.import(shopifyCsv(TEE_S));
    expect(await shop.products()).toMatchObject({ 'tee--s': { kind: 'plain', title: 'Tee - S' } });
    await shop.import(shopifyCsv(TEE_M, TEE_S));
    expect(await shop.products()).toMatchObject({ 'tee--s': { kind: 'variant' }, tee: { kind: 'family' } });
  });

  it('moves a family aside when a variant has its id', async () => {
    await shop.import(shopifyCsv(MUG, 'mug,,,Large,,16,1'));
    expect(await shop.products()).toMatchObject({ mug: { familyId: 'mug--family', price: 1400 } });
  });

  it('leaves a SKU with its product when a new row reuses it', async () => {
    const woo = (...rows: string[]) => shop.import(['ID,SKU,Name,Regular price', ...rows, ''].join('\n'));
    await woo('1,A,Old,5');
    expect((await woo('2,A,New,9', '1,A,Old,5')).items).toEqual([
      { id: 'woo-2', price: 900 },
      { id: 'A', price: 500 },
    ]);
    expect((await woo('2,A,New,9')).items).toEqual([{ id: 'woo-2', price: 900 }]);
  });

  it('skips a second row for one id', async () => {
    const { skipped } = await shop.import(shopifyCsv(TEE_S, 'tee,,,s,,1,10'));
    expect(skipped).toEqual([{ row: 3, reason: 'row 2 has the same id, "tee--s"' }]);
  });
});

describe('all or nothing', () => {
  const many = (price: number) =>
    shopifyCsv(...Array.from({ length: 2500 }, (_, n) => `p${n},P,,,,${price},1`));
  const prices = async () => new Set(Object.values(await shop.products()).map(({ price }) => price));

  it('shows buyers the old catalog or the new, never a mix', async () => {
    await shop.import(many(1));
    const seen: number[][] = [];
    await shop.import(many(2), { database: interrupted(async () => seen.push([...(await prices())])) });
    expect(new Set(seen.map(String))).toEqual(new Set(['100', '200']));
  });

  it('changes nothing when it dies, and the next import clears what it left', async () => {
    await shop.import(many(1));
    const dying = interrupted(async () => {
      if ((await stagedRows()).length > 0) throw new Error('power cut');
    });
    await expect(shop.import(many(2), { database: dying })).rejects.toThrow('power cut');
    expect(await prices()).toEqual(new Set([100]));
    expect(await stagedRows()).not.toEqual([]);
    await shop.import(many(1));
    expect([await prices(), await stagedRows()]).toEqual([new Set([100]), []]);
  });

  it('gives way to an import that began later', async () => {
    const database = onceStaged(() => shop.import(many(3)));
    await expect(shop.import(many(2), { database })).rejects.toThrow('Another import began');
    expect(await prices()).toEqual(new Set([300]));
  });
});
