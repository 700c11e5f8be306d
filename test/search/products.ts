import { setTimeout as sleep } from 'node:timers/promises';
import type { Family, Product, Sellable } from '../../src/catalog/product.ts';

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

/** Retries an assertion about background work. */
export async function eventually(assert: () => Promise<void>) {
  for (let left = 400; left > 0; left--) {
    try {
      return await assert();
    } catch {
      await sleep(50);
    }
  }
  await assert();
}
