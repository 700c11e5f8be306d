import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { messageOf, UserError } from '../errors.ts';
import { withModulesIn } from '../systems/settings.ts';
import { currencySchema, type ShopConfig, shopSchema } from './shop-schema.ts';
import { parseYaml } from './yaml.ts';

export const CONFIG_FILE = 'shop.yaml';

/** A shop that is being served, and so has a public URL. */
export type Shop = ShopConfig & { publicUrl: string };

export async function loadShop(folder: string): Promise<ShopConfig> {
  const file = join(folder, CONFIG_FILE);
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    throw new UserError(
      `Cannot read ${file} (${messageOf(error)}). Pass --shop a folder that holds ${CONFIG_FILE}.`,
    );
  });
  const shop = parseShop(text, file);
  const inFolder = (path: string | undefined): string | undefined => path && resolve(folder, path);
  return {
    ...shop,
    systems: shop.systems && withModulesIn(folder, shop.systems),
    storefront: { ...shop.storefront, backend: inFolder(shop.storefront.backend) },
    merchant: { ...shop.merchant, backend: inFolder(shop.merchant.backend) },
    catalog: shop.catalog && { ...shop.catalog, file: resolve(folder, shop.catalog.file) },
  };
}

export function parseShop(text: string, file = CONFIG_FILE): ShopConfig {
  const check = parseYaml(text, file);
  return check(shopSchema(check(currencySchema).currency));
}
