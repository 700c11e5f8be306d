import { fitsFence, optionsIn, parsePartId, partsOf, shortened, variantsAt } from './split-family.ts';

const MAX_DESCRIPTION_LENGTH = 2000;

interface Whole<Row> {
  product_id: string;
  description?: string;
  options?: Record<string, string[]>;
  variants?: Row[];
}

export type Fitted<Product, Figures> = Product & {
  parts?: ({ product_id: string; label: string } & Figures)[];
};

/** A product, or one part of a family, in a size that the fence never cuts. `figuresOf` sums up a part. */
export async function fitted<
  Row extends { option_values: Record<string, string> },
  Product extends Whole<Row>,
  Figures,
>(
  id: string,
  find: (id: string) => Promise<Product | undefined>,
  figuresOf: (variants: Row[]) => Figures,
): Promise<Fitted<Product, Figures> | undefined> {
  const whole = await find(id);
  const { familyId, path } = (!whole && parsePartId(id)) || { familyId: id, path: [] };
  const found = whole ?? (path.length > 0 ? await find(familyId) : undefined);
  if (!found) return undefined;

  const product = {
    ...found,
    description: shortened(found.description, MAX_DESCRIPTION_LENGTH),
    variants: undefined,
  };
  if (!found.variants) return whole && product;

  const variants = variantsAt(path, found.variants);
  if (!variants) return undefined;
  const family = whole
    ? product
    : { ...product, product_id: id, options: optionsIn(variants), ...figuresOf(variants) };
  if (variants.length === 1 || fitsFence({ ...family, variants })) return { ...family, variants };

  const parts = partsOf(familyId, path, variants).map((part) => ({
    product_id: part.id,
    label: part.label,
    ...figuresOf(part.variants),
  }));
  return fitsFence({ ...family, parts }) ? { ...family, parts } : { ...family, options: undefined, parts };
}

export function lowestPriced<Row extends { price: string }>(rows: Row[]): Row {
  return rows.reduce((a, b) => (Number(b.price) < Number(a.price) ? b : a));
}
