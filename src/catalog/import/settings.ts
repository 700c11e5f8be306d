import { z } from 'zod';
import { DATE_ORDERS, DECIMAL_MARKS, WEIGHT_UNITS } from './choices.ts';
import type { ImportOptions } from './import-catalog.ts';

const catalogFile = z.strictObject({
  file: z.string().min(1),
  encoding: z.string().optional(),
  decimalMark: z.enum(DECIMAL_MARKS).optional(),
  dateOrder: z.enum(DATE_ORDERS).optional(),
  weightUnit: z.enum(WEIGHT_UNITS).optional(),
  allowFree: z.boolean().optional(),
});

/** A catalog file, and how to read what it leaves unsaid. The command's flags have the same names. */
export type CatalogFile = z.output<typeof catalogFile>;

/** A file's name alone will do. */
export const catalogSchema = z
  .preprocess((given) => (typeof given === 'string' ? { file: given } : given), catalogFile)
  .optional();

export function importOptionsOf({ decimalMark, ...rest }: CatalogFile): ImportOptions {
  return { ...rest, decimalMark: decimalMark && (decimalMark === 'point' ? '.' : ',') };
}
