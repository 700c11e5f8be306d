import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isNode, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { messageOf, UserError } from '../errors.ts';
import { withModulesIn } from '../systems/settings.ts';
import { currencySchema, type ShopConfig, shopSchema } from './shop-schema.ts';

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
  return {
    ...shop,
    systems: shop.systems && withModulesIn(folder, shop.systems),
    catalog: shop.catalog && { ...shop.catalog, file: resolve(folder, shop.catalog.file) },
  };
}

export function parseShop(text: string, file = CONFIG_FILE): ShopConfig {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter });
  if (document.errors[0]) throw new UserError(`${file} is not valid YAML: ${document.errors[0].message}`);

  const lineOf = (path: PropertyKey[]): number => {
    const node = document.getIn(path, true);
    if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
    return path.length > 0 ? lineOf(path.slice(0, -1)) : 1;
  };
  const check = <Output>(schema: z.ZodType<Output>): Output => {
    const result = schema.safeParse(document.toJS(), {
      error: ({ input }) => (input === undefined ? 'This setting is required' : undefined),
    });
    if (result.success) return result.data;
    const faults = result.error.issues.map((issue) => {
      const path =
        issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
      return `  line ${lineOf(path)}, ${path.join('.') || 'top level'}: ${issue.message}`;
    });
    throw new UserError([`${file} needs fixing:`, ...faults].join('\n'));
  };

  return check(shopSchema(check(currencySchema).currency));
}
