import type { ShopConfig } from '../config/shop-schema.ts';
import type { Listing, Offer } from './listings.ts';

/** The first ACP version with feeds. */
export const FEED_VERSION = '2026-04-17';

export interface VariantName {
  id: string;
  title: string;
}

export interface AcpProduct {
  id: string;
  variants: VariantName[];
}

export function acpProductOf(listing: Listing, shop: ShopConfig): AcpProduct {
  const seller = {
    name: shop.name,
    links: [
      { type: 'terms_of_service', url: shop.links.terms },
      { type: 'privacy_policy', url: shop.links.privacy },
      ...(shop.links.returns ? [{ type: 'refund_policy', url: shop.links.returns }] : []),
    ],
  };
  const priceOf = (amount: number): object => ({ amount, currency: shop.currency });
  return {
    ...contentOf(listing),
    variants: listing.offers.map((offer) => ({
      ...contentOf(offer),
      description: offer.description === listing.description ? undefined : { plain: offer.description },
      price: priceOf(offer.sale?.price ?? offer.price),
      list_price: offer.sale && priceOf(offer.price),
      availability: { available: offer.availability !== 'out_of_stock', status: offer.availability },
      barcodes: offer.gtin ? [{ type: 'GTIN', value: offer.gtin }] : undefined,
      categories: offer.category ? [{ value: offer.category, taxonomy: 'merchant' }] : undefined,
      variant_options:
        offer.optionValues && Object.entries(offer.optionValues).map(([name, value]) => ({ name, value })),
      seller,
    })),
  };
}

/** The feed API cannot delete, so a product that is gone is sent once more, like this. */
export function discontinued({ id, variants }: AcpProduct): AcpProduct {
  const availability = { available: false, status: 'discontinued' };
  return { id, variants: variants.map(({ id, title }) => ({ id, title, availability })) };
}

function contentOf({
  id,
  title,
  description,
  url,
  imageUrl,
}: Listing | Offer): VariantName & Record<string, unknown> {
  return {
    id,
    title,
    description: description ? { plain: description } : undefined,
    url,
    media: imageUrl ? [{ type: 'image', url: imageUrl }] : undefined,
  };
}
