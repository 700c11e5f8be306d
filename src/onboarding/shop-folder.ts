import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { Document, visit } from 'yaml';
import { importCatalog, type ImportReport } from '../catalog/import/import-catalog.ts';
import { type CatalogFile, importOptionsOf } from '../catalog/import/settings.ts';
import { CONFIG_FILE, parseShop } from '../config/shop.ts';
import { UserError } from '../errors.ts';
import type { Answers } from './questions.ts';

/** Where `evertill init` has `dev` keep this shop's data, apart from any other shop's. */
export const DATA_FOLDER = '.evertill';

export function requireNoShop(folder: string): void {
  requireFree(join(folder, CONFIG_FILE));
}

/** Writes nothing unless the settings and the catalog are sound, and never replaces a file. */
export async function writeShopFolder(
  folder: string,
  answers: Answers,
  catalog: CatalogFile | undefined,
): Promise<ImportReport | undefined> {
  const text = shopYaml(answers, catalog && { ...catalog, file: basename(catalog.file) });
  const { currency } = parseShop(text);
  const report = catalog && (await importCatalog({ ...importOptionsOf(catalog), currency, dryRun: true }));

  await mkdir(folder, { recursive: true });
  const copy = catalog && resolve(folder, basename(catalog.file));
  if (copy && copy !== resolve(catalog.file)) {
    requireFree(copy);
    await copyFile(catalog.file, copy, constants.COPYFILE_EXCL);
  }
  await writeFile(join(folder, CONFIG_FILE), text, { flag: 'wx' });
  const ignoreFile = join(folder, '.gitignore');
  if (!existsSync(ignoreFile)) await writeFile(ignoreFile, `${DATA_FOLDER}/\n`, { flag: 'wx' });
  return report;
}

function requireFree(file: string): void {
  if (existsSync(file))
    throw new UserError(`${file} exists already, and init replaces nothing. Name another folder.`);
}

function shopYaml(answers: Answers, catalog: CatalogFile | undefined): string {
  const { name, currency, terms, privacy, shipTo, shipping, tax, taxIncluded } = answers;
  const to = shipTo.map((country) => ({ country }));
  const document = new Document({
    name,
    currency,
    catalog,
    links: { terms, privacy },
    tax: { included: taxIncluded, rates: tax.map((rate) => ({ ...rate, shipping: answers.taxShipping })) },
    shipping: { options: [{ id: 'standard', title: 'Standard shipping', to, price: shipping }] },
  });
  document.commentBefore =
    ' docs/configuration.md describes every setting, and docs/pricing.md tax, shipping and discounts.';
  visit(document, {
    Map(_, map) {
      map.flow = map.has('country');
    },
  });
  return document.toString({ lineWidth: 0 });
}
