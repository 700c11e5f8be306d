import { importCatalog } from '../catalog/import/import-catalog.ts';
import { type CatalogFile, importOptionsOf } from '../catalog/import/settings.ts';
import { listProducts } from '../catalog/product-store.ts';
import { availableUnits, type Stocked } from '../catalog/product.ts';
import type { PricingRules } from '../config/pricing-schema.ts';
import { listPauses } from '../controls/pause-store.ts';
import type { Sql } from '../db/database.ts';
import { EXEMPT_CLASS, STANDARD_CLASS } from '../pricing/tax.ts';
import { fail, type Finding, ok, warn } from './finding.ts';

const READ_AT_ONCE = 1000;

export async function checkCatalogFile(catalog: CatalogFile, currency: string): Promise<Finding[]> {
  const { items, skipped } = await importCatalog({ ...importOptionsOf(catalog), currency, dryRun: true });
  const text = `${catalog.file} lists ${items.length} things to buy`;
  const fix = '`evertill catalog import FILE --dry-run` gives each reason.';
  return [skipped.length > 0 ? warn(`${text}. Rows skipped: ${skipped.length}.`, fix) : ok(`${text}.`)];
}

/** Looks for products that the shop's rules would price wrongly, or not sell, without a word. */
export async function checkStoredCatalog(sql: Sql, { tax, shipping }: PricingRules): Promise<Finding[]> {
  const counts = { forSale: 0, physical: 0, weightless: 0 };
  const classes = new Set<string>();
  for await (const product of productsForSale(sql)) {
    counts.forSale += 1;
    counts.physical += Number(!product.digital);
    counts.weightless += Number(!product.digital && product.weightGrams === undefined);
    classes.add(product.taxClass);
  }
  for (const known of [STANDARD_CLASS, EXEMPT_CLASS, ...tax.rates.map((rate) => rate.class)])
    classes.delete(known);
  const pricesByWeight = shipping.options.some(({ bands }) => bands.some((band) => band.upToGrams));
  const pauses = await listPauses(sql, { after: '', limit: READ_AT_ONCE });

  return [
    counts.forSale > 0
      ? ok(`${counts.forSale} products and variants can be bought.`)
      : fail('Nothing is on sale and in stock.', 'Run `evertill catalog import FILE`, or send stock counts.'),
    counts.physical > 0 &&
      shipping.options.length === 0 &&
      fail(
        `${counts.physical} need shipping, and the shop offers none.`,
        'Add shipping.options to shop.yaml.',
      ),
    counts.weightless > 0 &&
      pricesByWeight &&
      warn(`${counts.weightless} have no weight, so shipping counts them as 0 g.`, 'Give them weights.'),
    classes.size > 0 &&
      tax.rates.length > 0 &&
      warn(
        `These tax classes have no rate, and pay the standard one: ${[...classes].join(', ')}.`,
        'Add a rate with that `class` to tax.rates in shop.yaml.',
      ),
    pauses.some(({ kind }) => kind === 'shop') &&
      warn('All sales are paused.', 'DELETE /admin/pauses/shop resumes them.'),
  ].filter((finding) => finding !== false);
}

async function* productsForSale(sql: Sql): AsyncGenerator<Stocked> {
  for (let after: string | undefined = ''; after !== undefined;) {
    const products = await listProducts(sql, after, READ_AT_ONCE);
    for (const product of products)
      if (product.kind !== 'family' && availableUnits(product) > 0) yield product;
    after = products.at(-1)?.id;
  }
}
