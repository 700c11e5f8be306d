import { z } from 'zod';
import { MAX_PRODUCT_ID_LENGTH } from '../catalog/product.ts';
import type { ProductRecord } from './records.ts';
import { shortened } from './split-family.ts';

const MAX_OPTION_VALUES_IN_SEARCH = 12;

// A part's id adds a few characters to its family's.
export const productIdArgument = z
  .string()
  .min(1)
  .max(MAX_PRODUCT_ID_LENGTH + 40);

/** A search result, short enough that a page of them fits the fence. */
export function inBrief<Product extends Pick<ProductRecord, 'description' | 'options'>>(
  product: Product,
): Product {
  const { description, options } = product;
  const some = (values: string[]): string[] => {
    const more = values.length - MAX_OPTION_VALUES_IN_SEARCH;
    return more > 1 ? [...values.slice(0, -more), `and ${more} more`] : values;
  };
  return {
    ...product,
    description: shortened(description, 160),
    options:
      options && Object.fromEntries(Object.entries(options).map(([name, values]) => [name, some(values)])),
  };
}
