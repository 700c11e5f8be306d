import { z } from 'zod';
import type { ShopperSession, StorefrontBackend } from './backend.ts';
import { fitted, lowestPriced } from './fit-family.ts';
import { decimal, detailsSchema, type ProductDetails, type VariantRow } from './records.ts';
import { shortened } from './split-family.ts';

export const fittedDetailsSchema = detailsSchema.extend({
  /** In place of `variants`, for a family too large to list. Each part is a family with details of its own. */
  parts: z
    .array(z.object({ product_id: z.string(), label: z.string(), price: decimal, in_stock: z.boolean() }))
    .optional(),
  disclosure: z.string().optional(),
});

export type FittedDetails = z.infer<typeof fittedDetailsSchema>;

export function fittedDetails(
  backend: StorefrontBackend,
  session: ShopperSession,
  productId: string,
): Promise<FittedDetails | undefined> {
  async function find(id: string): Promise<FittedDetails | undefined> {
    const product = await backend.getProductDetails(session, id);
    if (!product) return undefined;
    return {
      ...product,
      disclosure: await backend.getDisclosure?.(session, id),
      variants: product.variants?.map((row) => ({ ...row, description: shortened(row.description, 200) })),
    };
  }
  return fitted(productId, find, figuresOf);
}

function figuresOf(variants: VariantRow[]): Pick<ProductDetails, 'price' | 'in_stock'> {
  const inStock = variants.filter((variant) => variant.in_stock);
  return { price: lowestPriced(inStock.length > 0 ? inStock : variants).price, in_stock: inStock.length > 0 };
}
