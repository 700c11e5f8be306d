import { UserError } from '../../../errors.ts';
import type { Format } from './format.ts';
import { shopify } from './shopify.ts';

export const FORMATS: Format[] = [shopify];

export function unrecognised(): UserError {
  return new UserError('This is not a catalog that Evertill reads. It reads Shopify product CSV.');
}
