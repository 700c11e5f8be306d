import { z } from 'zod';
import type { ShopperSession, StorefrontBackend } from './backend.ts';
import { decimal, detailsSchema, type ProductDetails, type VariantRow } from './records.ts';
import { fitsFence, optionsIn, parsePartId, partsOf, shortened, variantsAt } from './split-family.ts';

const MAX_DESCRIPTION_LENGTH = 2000;

export const fittedDetailsSchema = detailsSchema.extend({
  /** In place of `variants`, for a family too large to list. Each part is a family with details of its own. */
  parts: z
    .array(z.object({ product_id: z.string(), label: z.string(), price: decimal, in_stock: z.boolean() }))
    .optional(),
  disclosure: z.string().optional(),
});

export type FittedDetails = z.infer<typeof fittedDetailsSchema>;

/** A product, or one part of a family, in a size that the fence never cuts. */
export async function fittedDetails(
  backend: StorefrontBackend,
  session: ShopperSession,
  id: string,
): Promise<FittedDetails | undefined> {
  const whole = await backend.getProductDetails(session, id);
  const { familyId, path } = (!whole && parsePartId(id)) || { familyId: id, path: [] };
  const found = whole ?? (path.length > 0 ? await backend.getProductDetails(session, familyId) : undefined);
  if (!found) return undefined;

  const { variants: all, ...product } = found;
  const details = {
    ...product,
    description: shortened(product.description, MAX_DESCRIPTION_LENGTH),
    disclosure: await backend.getDisclosure?.(session, familyId),
  };
  if (!all) return whole && details;

  const variants = variantsAt(path, all)?.map((row) => ({
    ...row,
    description: shortened(row.description, 200),
  }));
  if (!variants) return undefined;
  const family = whole
    ? details
    : { ...details, product_id: id, options: optionsIn(variants), ...figuresOf(variants) };
  if (variants.length === 1 || fitsFence({ ...family, variants })) return { ...family, variants };

  const parts = partsOf(familyId, path, variants).map((part) => ({
    product_id: part.id,
    label: part.label,
    ...figuresOf(part.variants),
  }));
  return fitsFence({ ...family, parts }) ? { ...family, parts } : { ...family, options: undefined, parts };
}

function figuresOf(variants: VariantRow[]): Pick<ProductDetails, 'price' | 'in_stock'> {
  const inStock = variants.filter((variant) => variant.in_stock);
  const cheapest = (inStock.length > 0 ? inStock : variants).reduce((a, b) =>
    Number(b.price) < Number(a.price) ? b : a,
  );
  return { price: cheapest.price, in_stock: inStock.length > 0 };
}
