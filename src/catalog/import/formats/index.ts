import { UserError } from '../../../errors.ts';
import { google, openai } from './feeds.ts';
import type { Format } from './format.ts';
import { magento } from './magento.ts';
import { shopify } from './shopify.ts';
import { woocommerce } from './woocommerce.ts';

/** The first that recognises a header reads the file. */
export const FORMATS: Format[] = [shopify, woocommerce, magento, openai, google];

export function unrecognised(): UserError {
  return new UserError(
    'Its format is not recognised. Evertill reads Shopify, WooCommerce and Magento product CSV with English ' +
      'headers, Google Merchant feeds (TSV, CSV, RSS, Atom), and OpenAI and ACP feeds (CSV, JSON, JSONL). ' +
      'A table needs its header row, with a price column.',
  );
}
