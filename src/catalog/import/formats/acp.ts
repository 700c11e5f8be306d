import { z } from 'zod';
import { gtinOf, optionsOf, plainText, webUrl } from '../content.ts';
import type { Content, Draft } from '../draft.ts';
import { quote, RowFault } from '../faults.ts';
import { givenId } from '../ids.ts';

const listing = z.object({
  id: z.string().trim().min(1),
  title: z.string().nullish(),
  description: z
    .union([z.string().transform((plain) => ({ plain })), z.record(z.string(), z.string().nullish())])
    .nullish(),
  url: z.string().nullish(),
  media: z.array(z.object({ type: z.string().nullish(), url: z.string() })).nullish(),
});

const productSchema = listing.extend({ variants: z.array(z.unknown()).min(1) });

const variantSchema = listing.extend({
  price: z.object({ amount: z.int().min(0), currency: z.string().trim().toUpperCase() }).nullish(),
  availability: z.object({ available: z.boolean().nullish(), status: z.string().nullish() }).nullish(),
  barcodes: z.array(z.object({ value: z.string() })).nullish(),
  categories: z.array(z.object({ value: z.string() })).nullish(),
  variant_options: z.array(z.object({ name: z.string(), value: z.string() })).nullish(),
});

/** One product of an ACP feed, with its variants. Their prices are in minor units already. */
export function readAcpProduct(row: number, record: unknown, draft: Draft): void {
  const product = parsed(productSchema, record, 'product');
  const parentId = givenId(product.id);
  draft.addParent({ ...contentOf(product), id: parentId, active: true });

  for (const [index, entry] of product.variants.entries()) {
    draft.attempt(row, () => {
      const variant = parsed(variantSchema, entry, `variants.${index}`);
      const { id, price, availability } = variant;
      if (!price) throw new RowFault(`its variant ${quote(id)} has no price`);
      const isSoldOut = availability?.status === 'out_of_stock' || availability?.status === 'discontinued';
      draft.add({
        ...contentOf(variant),
        row,
        id: givenId(id),
        parentId,
        optionValues: optionsOf(variant.variant_options?.map(({ name, value }) => [name, value]) ?? []),
        sku: id,
        gtin: variant.barcodes?.map(({ value }) => gtinOf(value)).find(Boolean),
        category: variant.categories?.[0]?.value,
        active: true,
        price: { minorUnits: price.amount, currency: price.currency },
        soldOut: !(availability?.available ?? !isSoldOut),
      });
    });
  }
}

function contentOf({ title, description, url, media }: z.infer<typeof listing>): Content {
  const texts: Record<string, string | null | undefined> = description ?? {};
  return {
    title: title?.trim() || undefined,
    description: texts.plain?.trim() || plainText(texts.html ?? texts.markdown ?? undefined),
    url: webUrl(url ?? undefined),
    imageUrl: webUrl(media?.find(({ type }) => (type ?? 'image') === 'image')?.url),
  };
}

function parsed<Schema extends z.ZodType>(schema: Schema, value: unknown, name: string): z.infer<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new RowFault(`${[name, ...(issue?.path ?? [])].join('.')}: ${issue?.message}`);
}
