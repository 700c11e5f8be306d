import type { Family, Product, Sellable } from '../../src/catalog/product.ts';
import { eventually } from '../support/processes.ts';

export function plain(id: string, title: string, fields: Partial<Sellable> = {}): Sellable {
  const usual = { active: true, backorder: false, digital: false, taxClass: 'standard' };
  return { kind: 'plain', id, title, price: 1000, stock: 10, ...usual, ...fields };
}

/** The variants' ids are the family's, with `-0`, `-1` and so on. */
export function family(
  id: string,
  title: string,
  fields: Partial<Family>,
  variants: Partial<Sellable>[],
): Product[] {
  return [
    { kind: 'family', id, title, active: true, options: {}, ...fields },
    ...variants.map((variant, at) =>
      plain(`${id}-${at}`, title, { kind: 'variant', familyId: id, ...variant }),
    ),
  ];
}

/** Retries assertions about background work until they hold. */
export const soon = (assert: () => Promise<void>) => eventually(() => assert().then(() => true), 15_000);
