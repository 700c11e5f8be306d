import { createHash } from 'node:crypto';
import { MAX_PRODUCT_ID_LENGTH } from '../product.ts';
import { oneLine } from './content.ts';
import { quote, RowFault } from './faults.ts';

// An id depends on its own row alone, so that no other row can change it.

/** An id that the file gives, such as a handle or a SKU. */
export function givenId(text: string): string {
  if (/^\d[.,]\d+E\+\d+$/.test(text)) {
    throw new RowFault(`a spreadsheet has rounded the id to ${quote(text)}: format that column as text`);
  }
  return fitted(oneLine(text));
}

/** `frame` in `Red` and `50 cm` is `frame--red--50_cm`. */
export function variantId(parentId: string, values: readonly string[]): string {
  return fitted([parentId, ...values.map(slug)].join('--'));
}

/** For a product known only by its title. */
export function titleId(title: string): string {
  return fitted(slug(title));
}

/** Where punctuation is dropped, a digest keeps `1/2"` apart from `1.2"`. */
function slug(text: string): string {
  const words = text.toLowerCase().replace(/\s+/g, ' ');
  const readable = (words.match(/[\p{L}\p{M}\p{N}.-]+/gu) ?? []).join('_');
  return readable.replaceAll('_', ' ') === words ? readable : `${readable}~${digest(words, 6)}`;
}

function fitted(id: string): string {
  if (id.length <= MAX_PRODUCT_ID_LENGTH) return id;
  return `${id.slice(0, MAX_PRODUCT_ID_LENGTH - 13).replace(/\p{Cs}$/u, '')}~${digest(id, 12)}`;
}

function digest(text: string, length: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}
